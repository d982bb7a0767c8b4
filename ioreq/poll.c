/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <stddef.h>

#include "dmio/poll.h"

/* The state is the low half of the byte before the type. */
#define STATE_BYTE (offsetof(struct ioreq, type) - 1)
#define STATE_MASK 0xf

static void start_window(struct dmio_poller *poller, uint64_t now)
{
    poller->deadline = now + poller->window_ns;
}

bool dmio_poll_event(struct dmio_poller *poller, uint64_t now)
{
    if (!poller->window_ns) {
        return false;
    }
    if (!poller->open) {
        if (poller->to_skip) {
            poller->to_skip--;
            return false;
        }
        poller->open = true;
        poller->fruitful = false;
    }
    start_window(poller, now);
    return true;
}

int dmio_poll_scan(struct dmio_poller *poller)
{
    for (unsigned left = poller->vcpus; left; left--) {
        unsigned vcpu = poller->next_vcpu;
        const uint8_t *slot = (const uint8_t *)&poller->slots[vcpu];

        poller->next_vcpu = vcpu + 1 == poller->vcpus ? 0 : vcpu + 1;
        /* Relaxed: whoever takes the request reads the state again. */
        if ((__atomic_load_n(slot + STATE_BYTE, __ATOMIC_RELAXED) &
             STATE_MASK) == STATE_IOREQ_READY) {
            return (int)vcpu;
        }
    }
    return -1;
}

void dmio_poll_caught(struct dmio_poller *poller, uint64_t now)
{
    poller->fruitful = true;
    poller->backoff = 0;
    start_window(poller, now);
}

bool dmio_poll_continue(struct dmio_poller *poller, uint64_t now)
{
    if (!poller->open || now < poller->deadline) {
        return poller->open;
    }
    if (!poller->fruitful) {
        if (poller->backoff < DMIO_POLL_MAX_BACKOFF) {
            poller->backoff = poller->backoff ? 2 * poller->backoff : 1;
        }
        poller->to_skip = poller->backoff;
    }
    poller->open = false;
    return false;
}

void dmio_poll_close(struct dmio_poller *poller)
{
    poller->open = false;
}
