/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Eviction, invalidation and the unmapping of what they retire. */
#include <errno.h>

#include "dmio/trace.h"
#include "internal.h"

/* How many misses after an invalidation map less than a bucket. */
#define LEAN_MISSES 64

void dmio_reap(struct dmio_cache *cache)
{
    struct dmio_mapping *mapping = first_of(cache, LIST_DYING);

    /* Once is enough: a hazard that is set later finds the mapping retired. */
    if (mapping && cache->unsynced) {
        dmio_readers_sync(cache);
        cache->unsynced = false;
    }
    while (mapping) {
        struct dmio_mapping *next = TAILQ_NEXT(mapping, link);

        if (!dmio_readers_hold(cache, mapping)) {
            /* No lock can be added or removed; this only clears the parking. */
            __atomic_store_n(&mapping->refs, REFS_CLOSED, __ATOMIC_RELAXED);
            dmio_destroy(cache, mapping);
        }
        mapping = next;
    }
}

/* Fails, and changes nothing, if the mapping has no lock. */
static bool park(struct dmio_cache *cache, struct dmio_mapping *mapping)
{
    uint32_t refs = __atomic_load_n(&mapping->refs, __ATOMIC_RELAXED);

    do {
        if (!(refs & REFS_COUNT)) {
            return false;
        }
    } while (!__atomic_compare_exchange_n(&mapping->refs, &refs,
                                          refs | REFS_PARKED, true,
                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    dmio_move(cache, mapping, LIST_PARKED);
    return true;
}

/* Hits write nothing shared, so age is all that there is to go by. */
static void dequeue_oldest(struct dmio_cache *cache)
{
    struct dmio_mapping *mapping = first_of(cache, LIST_QUEUED);

    if (!park(cache, mapping)) {
        cache->counted.evictions++;
        dmio_trace_cache(DMIO_CACHE_EVICT, mapping->window.addr, mapping->size);
        dmio_retire(cache, mapping);
    }
}

void dmio_make_room(struct dmio_cache *cache, size_t size)
{
    const struct dmio_list *queued = &cache->lists[LIST_QUEUED];

    while (queued->count &&
           (queued->bytes + size > cache->config.budget ||
            queued->count + (size != 0) > cache->max_mappings)) {
        dequeue_oldest(cache);
    }
    dmio_reap(cache);
}

bool dmio_recover_room(struct dmio_cache *cache)
{
    const struct dmio_list *queued = &cache->lists[LIST_QUEUED];
    const struct dmio_list *dying = &cache->lists[LIST_DYING];
    size_t before = queued->count + dying->count;
    size_t keep = queued->count / 2;

    if (errno != ENOMEM) {
        return false;
    }
    while (queued->count > keep) {
        dequeue_oldest(cache);
    }
    dmio_reap(cache);
    errno = ENOMEM;
    return queued->count || dying->count < before;
}

static uint64_t retire_all(struct dmio_cache *cache, enum list_id list)
{
    uint64_t bytes = cache->lists[list].bytes;

    while (first_of(cache, list)) {
        dmio_retire(cache, first_of(cache, list));
    }
    return bytes;
}

void dmio_invalidate(struct dmio_cache *cache)
{
    uint64_t bytes;

    /* A miss holds the mutex from its mapping to its publication. */
    pthread_mutex_lock(&cache->mutex);
    bytes = retire_all(cache, LIST_QUEUED) + retire_all(cache, LIST_PARKED);
    dmio_reap(cache);
    cache->lean_misses = LEAN_MISSES;
    cache->counted.invalidations++;
    pthread_mutex_unlock(&cache->mutex);
    dmio_trace_cache(DMIO_CACHE_INVALIDATE, 0, bytes);
}
