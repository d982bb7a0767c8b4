/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is done while the guest is on its way back. */
#include "qemu/osdep.h"

#include "internal.h"

#define CACHE_LINE 64
/* A CPU may drop a prefetch while too many others are outstanding. */
#define PREFETCH_PASSES 3

static struct {
    void (*work)(void *opaque);
    void *opaque;
} pending;

static const uint8_t *next_source, *next_destination;

void xen_dmio_after_reply(void (*work)(void *opaque), void *opaque)
{
    assert(!xen_dmio.has_work);
    pending.work = work;
    pending.opaque = opaque;
    xen_dmio.has_work = true;
}

/* A page at a time is too little for the CPU's own prefetcher. */
static void prefetch_page(void *opaque)
{
    for (int pass = 0; pass < PREFETCH_PASSES; pass++) {
        for (size_t at = 0; at < DMIO_PAGE_SIZE; at += CACHE_LINE) {
            __builtin_prefetch(next_source + at, 0);
            __builtin_prefetch(next_destination + at, 1);
        }
    }
}

void xen_dmio_expect_copy(const void *destination, const void *source)
{
    next_source = source;
    next_destination = destination;
    xen_dmio_after_reply(prefetch_page, NULL);
}

void xen_dmio_replied_slow(void)
{
    if (xen_dmio.has_work) {
        xen_dmio.has_work = false;
        pending.work(pending.opaque);
    }
    if (xen_dmio.poll_us) {
        xen_dmio_poll_after_request();
    }
}
