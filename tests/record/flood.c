/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A benchmark: record's defaults must lose nothing at the full request rate. */
#include "harness.h"

#define FLOOD_TIME (3 * G_TIME_SPAN_SECOND)
#define BATCH 1000

static unsigned send_singly(Guest *guest)
{
    count_up(guest, BATCH);
    return BATCH;
}

static bool flood(const char *name, unsigned (*send)(Guest *))
{
    g_autoptr(Guest) guest = start_qemu((struct guest_config){
        .machine_options = TRACE_ON ",dmio-poll-us=100" });
    const char *directory = scratch_path();
    struct job recorder = record_guest(guest, directory, NULL);
    gint64 end = g_get_monotonic_time() + FLOOD_TIME;
    uint64_t sent = 0;
    uint64_t lost;

    while (g_get_monotonic_time() < end) {
        sent += send(guest);
    }
    finish_recording(&recorder);
    lost = sent - count_recorded(directory);
    g_print("%s: %.2f million requests a second, %" G_GUINT64_FORMAT " lost\n",
            name, (double)sent / FLOOD_TIME, lost);
    return lost == 0;
}

int main(void)
{
    bool whole = flood("polled", send_singly);

    whole &= flood("buffered ring", send_full_ring);
    return whole ? EXIT_SUCCESS : EXIT_FAILURE;
}
