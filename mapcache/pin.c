/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Pins: private mappings that no lookup finds and no release ends. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "internal.h"

/* Fails on any hole.  What is then at @at must be replaced. */
static void *map_whole(struct dmio_cache *cache, void *at,
                       struct dmio_range range)
{
    uint8_t *absent;
    void *host = dmio_map_frames(cache, at, range, &absent);

    if (!absent) {
        return host;
    }
    free(absent);
    if (!at) {
        cache->config.backend->unmap(cache->config.opaque, host,
                                     range.size >> DMIO_PAGE_SHIFT);
    }
    errno = ENXIO;
    return NULL;
}

static void *map_anonymous(struct dmio_cache *cache, void *at, size_t size)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | (at ? MAP_FIXED : 0);
    void *host;

    do {
        host = mmap(at, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    } while (host == MAP_FAILED && dmio_recover_room(cache));
    return host == MAP_FAILED ? NULL : host;
}

static void *pin(struct dmio_cache *cache, uint64_t addr, size_t size,
                 enum mapping_kind kind)
{
    struct dmio_range range;
    uint8_t *host;

    if (!dmio_widen(addr, size, DMIO_PAGE_SIZE, &range)) {
        return NULL;
    }
    pthread_mutex_lock(&cache->mutex);
    host = kind == MAPPING_PIN ? map_whole(cache, NULL, range)
                               : map_anonymous(cache, NULL, range.size);
    if (host && !dmio_adopt(cache, host, range, kind, LIST_PINNED)) {
        host = NULL;
    }
    pthread_mutex_unlock(&cache->mutex);
    return host ? host + (addr - range.addr) : NULL;
}

void *dmio_pin(struct dmio_cache *cache, uint64_t addr, size_t size)
{
    return pin(cache, addr, size, MAPPING_PIN);
}

void *dmio_pin_placeholder(struct dmio_cache *cache, uint64_t addr, size_t size)
{
    return pin(cache, addr, size, MAPPING_PLACEHOLDER);
}

/* The newest, since an address can be reused before its old pin is gone. */
static struct dmio_mapping *find_pin(struct dmio_cache *cache, uint64_t addr,
                                     size_t size)
{
    struct dmio_mapping *mapping =
        TAILQ_LAST(&cache->lists[LIST_PINNED].mappings, dmio_mappings);

    while (mapping && !dmio_spans(mapping, addr, size)) {
        mapping = TAILQ_PREV(mapping, dmio_mappings, link);
    }
    return mapping;
}

/* Never unmaps first: another thread's mmap could take the address. */
static void *replace(struct dmio_cache *cache, struct dmio_mapping *mapping,
                     void *at, struct dmio_range frames, bool *placeholder)
{
    dmio_withdraw(cache, mapping);
    *placeholder = !map_whole(cache, at, frames);
    if (*placeholder) {
        mapping->kind = MAPPING_PLACEHOLDER;
        return map_anonymous(cache, at, frames.size);
    }
    mapping->kind = MAPPING_PIN;
    dmio_announce(cache, mapping);
    return at;
}

void *dmio_repin(struct dmio_cache *cache, uint64_t addr, uint64_t new_addr,
                 size_t size, bool *placeholder)
{
    size_t in_page = addr % DMIO_PAGE_SIZE;
    struct dmio_mapping *mapping;
    struct dmio_range frames;
    uint8_t *host = NULL;

    if (new_addr % DMIO_PAGE_SIZE != in_page ||
        !dmio_widen(new_addr, size, DMIO_PAGE_SIZE, &frames)) {
        errno = EINVAL;
        return NULL;
    }
    pthread_mutex_lock(&cache->mutex);
    mapping = find_pin(cache, addr, size);
    if (mapping) {
        host = mapping->window.host + (addr - in_page - mapping->window.addr);
        host = replace(cache, mapping, host, frames, placeholder);
    } else {
        errno = ENOENT;
    }
    pthread_mutex_unlock(&cache->mutex);
    return host ? host + in_page : NULL;
}

void dmio_unpin(struct dmio_cache *cache, const void *host)
{
    struct dmio_mapping *mapping;

    pthread_mutex_lock(&cache->mutex);
    mapping = dmio_reverse_find(cache, host);
    if (mapping && mapping->list == &cache->lists[LIST_PINNED]) {
        dmio_destroy(cache, mapping);
    }
    pthread_mutex_unlock(&cache->mutex);
}
