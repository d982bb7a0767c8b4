/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Making, counting and freeing a cache. */
#include <assert.h>
#include <errno.h>
#include <stdlib.h>

#include "internal.h"

struct dmio_cache *dmio_cache_new(const struct dmio_cache_config *config)
{
    uint64_t budget = config->budget ? config->budget : dmio_default_budget(0);
    uint64_t share = dmio_address_space_share();
    struct dmio_cache *cache;

    if (budget < DMIO_MIN_BUDGET) {
        errno = EINVAL;
        return NULL;
    }
    cache = calloc(1, sizeof(*cache));
    if (!cache) {
        return NULL;
    }
    cache->config = *config;
    cache->config.budget = budget < share ? budget : share;
    cache->max_mappings = dmio_mapping_count_share();
    cache->has_membarrier = dmio_membarrier_works();
    pthread_mutex_init(&cache->mutex, NULL);
    for (int list = 0; list < LIST_COUNT; list++) {
        TAILQ_INIT(&cache->lists[list].mappings);
    }
    return cache;
}

static void destroy_all(struct dmio_cache *cache, enum list_id list)
{
    while (first_of(cache, list)) {
        struct dmio_mapping *mapping = first_of(cache, list);

        if (list == LIST_HELD && mapping->kind != MAPPING_RAM) {
            dmio_drop_grant(cache, mapping);
        } else {
            dmio_destroy(cache, mapping);
        }
    }
}

void dmio_cache_free(struct dmio_cache *cache)
{
    struct dmio_mapping *spare;

    if (!cache) {
        return;
    }
    assert(!cache->readers);
    for (int list = 0; list < LIST_SPARE; list++) {
        destroy_all(cache, list);
    }
    spare = first_of(cache, LIST_SPARE);
    while (spare) {
        struct dmio_mapping *next = TAILQ_NEXT(spare, link);

        free(spare);
        spare = next;
    }
    dmio_reverse_free(cache);
    pthread_mutex_destroy(&cache->mutex);
    free(cache);
}

/* Counted on demand, so that a lock writes to its own mapping alone. */
static void count_locks(struct dmio_cache *cache, enum list_id list,
                        struct dmio_cache_stats *stats)
{
    for (struct dmio_mapping *mapping = first_of(cache, list); mapping;
         mapping = TAILQ_NEXT(mapping, link)) {
        uint32_t locks =
            __atomic_load_n(&mapping->refs, __ATOMIC_RELAXED) & REFS_COUNT;

        stats->locks += locks;
        if (locks || list == LIST_PINNED) {
            stats->locked_bytes += mapping->size;
        }
    }
}

void dmio_cache_stats(struct dmio_cache *cache, struct dmio_cache_stats *stats)
{
    pthread_mutex_lock(&cache->mutex);
    *stats = cache->counted;
    stats->budget = cache->config.budget;
    for (struct dmio_reader *r = cache->readers; r; r = r->next) {
        stats->hits += __atomic_load_n(&r->hits, __ATOMIC_RELAXED);
    }
    for (int list = 0; list < LIST_SPARE; list++) {
        stats->mapped_bytes += cache->lists[list].bytes;
        count_locks(cache, list, stats);
    }
    pthread_mutex_unlock(&cache->mutex);
}
