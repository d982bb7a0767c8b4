/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Watches the ioreq page from a bottom half that reschedules itself, so that
 * the main loop gets a whole turn after each short slice.  The bottom half is
 * in the I/O handlers' context, where a block layer drain cannot re-enter it.
 */
#include "qemu/osdep.h"
#include "block/block_int.h"
#include "qemu/processor.h"
#include "qemu/timer.h"

#include "internal.h"
#include "dmio/poll.h"

/* The longest that a ready file descriptor or a due timer is kept waiting. */
#define SLICE_NS (25 * SCALE_US)

static struct dmio_poller poller;
static QEMUBH *slice_bh;
static bool in_slice;

/* The thread that does the I/O needs the CPU more than a guest that waits. */
static bool disk_is_busy(void)
{
    BlockDriverState *bs = NULL;

    while ((bs = bdrv_next_all_states(bs))) {
        if (qatomic_read(&bs->in_flight)) {
            return true;
        }
    }
    return false;
}

static bool may_poll(void)
{
    return xen_dmio.enabled && xen_dmio.poll_us && runstate_is_running() &&
           !disk_is_busy();
}

/* Completions, new timers and requests to stop all come as bottom halves. */
static bool main_loop_has_work(void)
{
    return qatomic_read(&qemu_get_aio_context()->bh_list.slh_first);
}

/* Returns a vCPU with a request, or -1 when it is time to stop. */
static int spin(int64_t end)
{
    int vcpu;

    bql_unlock();
    while ((vcpu = dmio_poll_scan(&poller)) < 0 && !main_loop_has_work() &&
           get_clock() < end) {
        cpu_relax();
    }
    bql_lock();
    return vcpu;
}

static void poll_slice(void *opaque)
{
    int64_t now = get_clock(), end = now + SLICE_NS;

    in_slice = true;
    while (may_poll() && now < end && !main_loop_has_work()) {
        int vcpu = spin(MIN(end, (int64_t)poller.deadline));

        /* Another thread may have stopped the machine meanwhile. */
        if (vcpu < 0 || !runstate_is_running()) {
            break;
        }
        xen_dmio.polled++;
        xen_dmio.server.poll(xen_dmio.server.state, vcpu);
        now = get_clock();
        dmio_poll_caught(&poller, now);
    }
    in_slice = false;

    if (!may_poll()) {
        dmio_poll_close(&poller);
    } else if (dmio_poll_continue(&poller, get_clock())) {
        qemu_bh_schedule(slice_bh);
    }
}

void xen_dmio_poll_after_request(void)
{
    if (in_slice || !may_poll()) {
        return;
    }
    if (!slice_bh) {
        slice_bh = aio_bh_new(iohandler_get_aio_context(), poll_slice, NULL);
        poller.slots = xen_dmio.server.slots;
        poller.vcpus = xen_dmio.server.vcpus;
    }
    poller.window_ns = (uint64_t)xen_dmio.poll_us * SCALE_US;
    if (dmio_poll_event(&poller, get_clock())) {
        qemu_bh_schedule(slice_bh);
    }
}
