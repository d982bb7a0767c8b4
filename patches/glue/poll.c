/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Watches the ioreq page in short slices, between which the main loop gets a
 * whole turn.  ioreq/poll.c decides when to watch it, and for how long.
 */
#include "qemu/osdep.h"
#include "block/block_int.h"
#include "qemu/error-report.h"
#include "qemu/processor.h"
#include "qemu/timer.h"

#include "internal.h"
#include "dmio/poll.h"

/*
 * The longest that a ready file descriptor is kept waiting.  Where wake-ups are
 * slow, so are turns of the main loop, and a slice lasts two automatic windows.
 */
#define SLICE_NS (50 * SCALE_US)

/* The most requests in a slice that did not spin, and so has read no clock. */
#define SLICE_REQUESTS 16

/* The part of a window after which the guest may be waiting for this CPU. */
#define YIELD_FRACTION 8

static struct dmio_poller *poller;
static bool replied;
static bool spinning;
static bool yielded;        /* in this window */
static bool yielding_helps; /* a request followed the latest yield at once */

static uint64_t monotonic_time(void)
{
    return get_clock();
}

static uint64_t thread_cpu_time(void)
{
    struct timespec time = { 0 };

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * NANOSECONDS_PER_SECOND + time.tv_nsec;
}

void xen_dmio_start_polling(void)
{
    static const struct dmio_poll_clocks clocks = { monotonic_time,
                                                    thread_cpu_time };

    poller =
        dmio_poller_new(xen_dmio.server.slots, xen_dmio.server.vcpus, &clocks);
    if (!poller) {
        error_report("dmio: cannot create the poller: %s", strerror(errno));
        exit(EXIT_FAILURE);
    }
    xen_dmio_configure_polling();
}

void xen_dmio_configure_polling(void)
{
    uint64_t fixed = (uint64_t)xen_dmio.poll_us * SCALE_US;

    if (poller) {
        dmio_poll_set_window(poller,
                             xen_dmio.poll_auto ? DMIO_POLL_AUTO : fixed);
        spinning = false;
    }
}

uint64_t xen_dmio_poll_window_ns(void)
{
    return poller && xen_dmio.enabled ? dmio_poll_window(poller) : 0;
}

void xen_dmio_poll_arrived(bool answered)
{
    dmio_poll_arrived(poller);
    spinning = false;
    replied |= answered;
}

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
    return xen_dmio.enabled && runstate_is_running() && !disk_is_busy();
}

/* A cancelled bottom half stays in the list, until another one is run. */
static bool has_bottom_half(AioContext *ctx)
{
    return qatomic_read(&ctx->bh_list.slh_first) && !aio_compute_timeout(ctx);
}

/* Completions, new timers and requests to stop all come as bottom halves. */
static bool main_loop_has_work(void)
{
    return has_bottom_half(qemu_get_aio_context()) ||
           has_bottom_half(iohandler_get_aio_context());
}

static int64_t slice_end(int64_t now)
{
    int64_t length = xen_dmio.poll_auto
                         ? MAX(SLICE_NS, 2 * (int64_t)dmio_poll_window(poller))
                         : SLICE_NS;

    return now + qemu_soonest_timeout(
                     length, timerlistgroup_deadline_ns(&main_loop_tlg));
}

/* Returns a vCPU with a request, or -1.  Sets *@end if it is still 0. */
static int spin(bool new_window, int64_t *end)
{
    int64_t window_end = dmio_poll_deadline(poller);
    int64_t window = dmio_poll_window(poller);
    int64_t start = window_end - window;
    int64_t yield_time = start + (yielding_helps ? 0 : window / YIELD_FRACTION);
    /* In a PV stubdomain, reading the clock can take a system call. */
    int64_t now = new_window ? start : get_clock();
    int vcpu = -1;

    *end = *end ?: slice_end(now);
    bql_unlock();
    while (now < MIN(*end, window_end) && !main_loop_has_work() &&
           (vcpu = dmio_poll_scan(poller)) < 0) {
        if (!yielded && now >= yield_time) {
            yielded = true;
            vcpu = xen_dmio_yield() ? dmio_poll_scan(poller) : -1;
            yielding_helps = vcpu >= 0;
            if (yielding_helps) {
                break;
            }
        }
        cpu_relax();
        now = get_clock();
    }
    bql_lock();
    spinning = dmio_poll_continue(poller, now);
    /* Another thread may have stopped the machine meanwhile. */
    return runstate_is_running() ? vcpu : -1;
}

bool xen_dmio_poll(void)
{
    unsigned looks = 0;
    int64_t end = 0;

    while (replied || spinning) {
        enum dmio_poll_action action = DMIO_POLL_SPIN;
        bool new_window = replied;
        int vcpu = -1;

        if (!may_poll()) {
            dmio_poll_cancel(poller);
            action = DMIO_POLL_SLEEP;
        } else if (new_window) {
            action = dmio_poll_begin(poller);
            yielded = false;
        }
        replied = spinning = false;

        if (action == DMIO_POLL_SPIN) {
            vcpu = spin(new_window, &end);
        } else if (action == DMIO_POLL_LOOK && looks++ < SLICE_REQUESTS &&
                   !main_loop_has_work()) {
            vcpu = dmio_poll_scan(poller);
        }
        if (vcpu < 0) {
            break;
        }
        xen_dmio.polled++;
        xen_dmio_complete(vcpu,
                          xen_dmio.server.take(xen_dmio.server.state, vcpu));
    }
    return spinning;
}
