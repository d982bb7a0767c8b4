/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * When to watch the ioreq page instead of sleeping, and whom to serve next.
 *
 * A request opens a window, and each one caught in it starts the window anew.
 * After a window that caught nothing, twice as many requests as last time pass
 * without one.  The caller does the spinning, and supplies a monotonic clock.
 */
#ifndef DMIO_POLL_H
#define DMIO_POLL_H

#include <stdbool.h>
#include <stdint.h>
#include <xen/hvm/ioreq.h>

#include "api.h"

#define DMIO_POLL_MAX_BACKOFF 1024

/* Set the first three fields, and zero the rest. */
struct dmio_poller {
    const struct ioreq *slots;
    unsigned vcpus;
    uint64_t window_ns; /* 0: never poll */

    uint64_t deadline;
    unsigned next_vcpu;
    unsigned backoff;
    unsigned to_skip;
    bool open;
    bool fruitful;
};

/* Reports a request that came by event.  Returns whether a window is open. */
DMIO_API bool dmio_poll_event(struct dmio_poller *poller, uint64_t now);

/* A vCPU with a request ready, each in its turn, or -1. */
DMIO_API int dmio_poll_scan(struct dmio_poller *poller);

/* Reports that the request which a scan found is served. */
DMIO_API void dmio_poll_caught(struct dmio_poller *poller, uint64_t now);

/* Whether to go on.  Closes the window when its time is up. */
DMIO_API bool dmio_poll_continue(struct dmio_poller *poller, uint64_t now);

/* Closes the window early, because there is other work. */
DMIO_API void dmio_poll_close(struct dmio_poller *poller);

#endif
