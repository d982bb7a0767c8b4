/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asks the back end for frames, and finds out which of them exist. */
#include <errno.h>
#include <stdlib.h>

#include "internal.h"

/* False if there are holes and no memory to note them. */
static bool note_holes(const int *errors, size_t pages, uint8_t **absent)
{
    for (size_t page = 0; page < pages; page++) {
        if (!errors[page]) {
            continue;
        }
        if (!*absent) {
            *absent = calloc((pages + 7) / 8, 1);
        }
        if (!*absent) {
            return false;
        }
        (*absent)[page / 8] |= 1u << page % 8;
    }
    return true;
}

static void *map_once(const struct dmio_cache_config *config, void *at,
                      struct dmio_range range, uint8_t **absent)
{
    size_t pages = range.size >> DMIO_PAGE_SHIFT;
    int *errors = calloc(pages, sizeof(*errors));
    void *host;
    int error;

    if (!errors) {
        return NULL;
    }
    host = config->backend->map(config->opaque, at,
                                range.addr >> DMIO_PAGE_SHIFT, pages, errors);
    error = errno;
    if (host && !note_holes(errors, pages, absent)) {
        if (!at) {
            config->backend->unmap(config->opaque, host, pages);
        }
        host = NULL;
        error = ENOMEM;
    }
    free(errors);
    errno = error;
    return host;
}

void *dmio_map_frames(struct dmio_cache *cache, void *at,
                      struct dmio_range range, uint8_t **absent)
{
    void *host;

    *absent = NULL;
    do {
        host = map_once(&cache->config, at, range, absent);
    } while (!host && dmio_recover_room(cache));
    return host;
}

size_t dmio_dense_size(const uint8_t *absent, size_t size)
{
    size_t byte = 0;

    if (!absent) {
        return size;
    }
    while (!absent[byte]) {
        byte++;
    }
    return (byte * 8 + __builtin_ctz(absent[byte])) << DMIO_PAGE_SHIFT;
}

size_t dmio_probe(struct dmio_cache *cache, struct dmio_range range)
{
    uint8_t *absent;
    void *host = dmio_map_frames(cache, NULL, range, &absent);
    size_t dense;

    if (!host) {
        return 0;
    }
    dense = dmio_dense_size(absent, range.size);
    cache->config.backend->unmap(cache->config.opaque, host,
                                 range.size >> DMIO_PAGE_SHIFT);
    free(absent);
    errno = ENXIO;
    return dense;
}

size_t dmio_present(struct dmio_cache *cache, uint64_t addr, size_t size)
{
    size_t skipped = addr % DMIO_PAGE_SIZE;
    size_t step = DMIO_PAGE_SIZE;
    struct dmio_range all;
    size_t found = 0;

    if (!dmio_widen(addr, size, DMIO_PAGE_SIZE, &all)) {
        return 0;
    }
    pthread_mutex_lock(&cache->mutex);
    /* Growing steps, so that the cost follows the answer and not @size. */
    while (found < all.size) {
        size_t left = all.size - found;
        struct dmio_range part = { all.addr + found,
                                   step < left ? step : left };
        size_t dense = dmio_probe(cache, part);

        found += dense;
        if (dense < part.size) {
            break;
        }
        step = step < DMIO_BUCKET_SIZE ? 2 * step : step;
    }
    pthread_mutex_unlock(&cache->mutex);

    found = found ? found - skipped : 0;
    return found < size ? found : size;
}
