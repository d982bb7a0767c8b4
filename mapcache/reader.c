/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Readers, and the evicting side of their hazard pointers. */
#include <linux/membarrier.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "internal.h"

static long membarrier(int command)
{
    return syscall(SYS_membarrier, command, 0, 0);
}

bool dmio_membarrier_works(void)
{
    long commands = membarrier(MEMBARRIER_CMD_QUERY);

    return commands > 0 && (commands & MEMBARRIER_CMD_PRIVATE_EXPEDITED);
}

void dmio_reader_attach(struct dmio_reader *reader, struct dmio_cache *cache)
{
    *reader = (struct dmio_reader){
        .table = cache->has_membarrier ? cache->table : NULL,
        .cache = cache,
        .thread = pthread_self(),
    };
    pthread_mutex_lock(&cache->mutex);
    reader->next = cache->readers;
    cache->readers = reader;
    pthread_mutex_unlock(&cache->mutex);
}

void dmio_reader_detach(struct dmio_reader *reader)
{
    struct dmio_cache *cache = reader->cache;
    struct dmio_reader **link = &cache->readers;

    pthread_mutex_lock(&cache->mutex);
    while (*link != reader) {
        link = &(*link)->next;
    }
    *link = reader->next;
    cache->counted.hits += reader->hits;
    dmio_reap(cache);
    pthread_mutex_unlock(&cache->mutex);
    *reader = (struct dmio_reader){ 0 };
}

static bool other_threads_read(const struct dmio_cache *cache)
{
    for (struct dmio_reader *r = cache->readers; r; r = r->next) {
        if (!pthread_equal(r->thread, pthread_self())) {
            return true;
        }
    }
    return false;
}

/*
 * Pairs with the barrier after each store to a hazard, in dmio_hit() and
 * set_hazard(): either that reader sees what was retired before this call, or
 * dmio_readers_hold() sees its hazard after it.
 */
void dmio_readers_sync(struct dmio_cache *cache)
{
    if (!other_threads_read(cache)) {
        return;
    }
    if (!cache->has_membarrier) {
        __sync_synchronize();
        return;
    }
    /* Registering waits for the kernel's RCU, so put it off until needed. */
    if (!cache->membarrier_registered) {
        cache->membarrier_registered =
            !membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
    }
    if (membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) {
        /* Readers rely on it, and there is no safe way to tell them. */
        perror("dmio: membarrier was forbidden after the cache was made");
        abort();
    }
}

bool dmio_readers_hold(struct dmio_cache *cache,
                       const struct dmio_mapping *mapping)
{
    for (struct dmio_reader *r = cache->readers; r; r = r->next) {
        /* Acquire: pairs with the store that moved the hazard away. */
        if (__atomic_load_n(&r->hazard, __ATOMIC_ACQUIRE) == &mapping->window) {
            return true;
        }
    }
    return false;
}
