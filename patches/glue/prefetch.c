/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A long copy arrives a page at a time, which is too little for the CPU's own
 * prefetcher.  Fetch the next page while the guest is on its way back.
 */
#include "qemu/osdep.h"

#include "internal.h"

#define CACHE_LINE 64
#define OUTER_CACHES 2

static const uint8_t *next_source, *next_destination;

void xen_dmio_expect_copy(const void *destination, const void *source)
{
    next_source = source;
    next_destination = destination;
    xen_dmio.expects_copy = true;
}

void xen_dmio_prefetch(void)
{
    xen_dmio.expects_copy = false;
    for (size_t at = 0; at < DMIO_PAGE_SIZE; at += CACHE_LINE) {
        __builtin_prefetch(next_source + at, 0, OUTER_CACHES);
        __builtin_prefetch(next_destination + at, 1, OUTER_CACHES);
    }
}
