/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The patch to QEMU's simple trace backend. */
#include "harness.h"

#define WILD_POINTER 8

/* Passes a region's name that cannot be read, with the event off. */
static bool survives_wild_string(const char *variable)
{
    g_autofree char *file = g_strconcat("file=", scratch_path(), NULL);
    g_autoptr(Guest) guest = start_qemu((struct guest_config){
        .qemu = required_variable(variable),
        .args = WORDS("-trace", file),
        .may_fail = true,
    });

    GUEST_CALL(guest, "_simple_trace_memory_region_ops_read", 0, 0, 0, 0, 1,
               WILD_POINTER);
    if (guest_error(guest)) {
        assert_holds(guest_error(guest), "died of signal 11");
    }
    return !guest_error(guest);
}

static void test_off_reads_no_string(void)
{
    g_assert_false(survives_wild_string("DMIO_QEMU_SIMPLE_STOCK"));
    g_assert_true(survives_wild_string("DMIO_QEMU_SIMPLE_PATCHED"));
}

static void test_on_still_records(void)
{
    const char *path = scratch_path();
    g_autofree char *option = g_strconcat("handle_ioreq,file=", path, NULL);
    g_autoptr(Guest) guest = start_qemu((struct guest_config){
        .qemu = required_variable("DMIO_QEMU_SIMPLE_PATCHED"),
        .args = WORDS("-trace", option),
    });

    count_up(guest, 100);
    guest_stop(guest);
    g_assert_cmpuint(count_recorded(path), ==, 100);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/simple/off-reads-no-string", test_off_reads_no_string);
    g_test_add_func("/simple/on-still-records", test_on_still_records);
    return g_test_run();
}
