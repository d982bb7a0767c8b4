/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Misses: what to map, and mapping it. */
#include <errno.h>
#include <stdlib.h>

#include "dmio/trace.h"
#include "internal.h"

#define GROUP_SIZE (16 * DMIO_PAGE_SIZE)

/*
 * Invalidations come in storms, and a bucket that is mapped between two of
 * them is mostly wasted.  So the first misses after one start with the pages
 * that were asked for, and widen only when the same bucket misses again.  A
 * lock takes buckets at once: DMA seldom stops at one page.
 */
static size_t pick_unit(struct dmio_cache *cache,
                        const struct dmio_mapping *old, uint64_t addr,
                        bool for_lock)
{
    if (for_lock || !cache->lean_misses) {
        return DMIO_BUCKET_SIZE;
    }
    cache->lean_misses--;
    if (!old) {
        return DMIO_PAGE_SIZE;
    }
    if (old->size < GROUP_SIZE &&
        old->window.addr / GROUP_SIZE == addr / GROUP_SIZE) {
        return GROUP_SIZE;
    }
    return DMIO_BUCKET_SIZE;
}

static struct dmio_mapping *map_range(struct dmio_cache *cache, uint64_t addr,
                                      size_t size, size_t unit)
{
    struct dmio_mapping *mapping;
    struct dmio_range range;
    uint8_t *absent;
    void *host;

    if (!dmio_widen(addr, size, unit, &range)) {
        return NULL;
    }
    dmio_make_room(cache, range.size);
    host = dmio_map_frames(cache, NULL, range, &absent);
    if (!host) {
        return NULL;
    }
    mapping = dmio_adopt(cache, host, range, MAPPING_RAM, LIST_QUEUED);
    if (!mapping) {
        free(absent);
        return NULL;
    }
    mapping->absent = absent;
    dmio_publish(cache, mapping);
    dmio_trace_cache(DMIO_CACHE_MAP, range.addr, range.size);
    return mapping;
}

static struct dmio_mapping *fail_absent(uint64_t page)
{
    dmio_trace_cache(DMIO_CACHE_ABSENT, page, DMIO_PAGE_SIZE);
    errno = ENXIO;
    return NULL;
}

static struct dmio_mapping *remap(struct dmio_cache *cache, uint64_t addr,
                                  size_t size, bool for_lock)
{
    struct dmio_mapping *mapping = dmio_published(cache, addr);
    size_t unit = pick_unit(cache, mapping, addr, for_lock);
    uint64_t hole;

    if (mapping) {
        dmio_retire(cache, mapping);
    }
    mapping = map_range(cache, addr, size, unit);
    if (!mapping && errno == ENOMEM && unit > DMIO_PAGE_SIZE) {
        mapping = map_range(cache, addr, size, DMIO_PAGE_SIZE);
    }
    if (!mapping) {
        return NULL;
    }
    hole = dmio_first_hole(mapping, addr, size);
    if (hole == DMIO_NO_ADDR) {
        return mapping;
    }
    /* No lock follows, so nothing else would evict an outsized mapping. */
    dmio_make_room(cache, 0);
    return fail_absent(hole);
}

struct dmio_mapping *dmio_fill(struct dmio_reader *reader, uint64_t addr,
                               size_t size, bool for_lock)
{
    struct dmio_cache *cache = reader->cache;
    struct dmio_mapping *mapping = dmio_published(cache, addr);
    struct dmio_range hole = { DMIO_NO_ADDR, DMIO_PAGE_SIZE };
    struct dmio_range buckets;

    /* Before a range that can't be mapped costs the bucket its mapping. */
    if (!dmio_widen(addr, size, DMIO_BUCKET_SIZE, &buckets)) {
        return NULL;
    }
    if (mapping && dmio_spans(mapping, addr, size)) {
        hole.addr = dmio_first_hole(mapping, addr, size);
        if (hole.addr == DMIO_NO_ADDR) {
            dmio_count_hit(reader);
            return mapping;
        }
    }
    reader->misses++;
    cache->counted.misses++;

    /* Xen sends no invalidation when it fills a hole, so ask each time. */
    if (hole.addr != DMIO_NO_ADDR && !dmio_probe(cache, hole)) {
        return errno == ENXIO ? fail_absent(hole.addr) : NULL;
    }
    return remap(cache, addr, size, for_lock);
}
