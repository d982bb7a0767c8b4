/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One mapping: its extent, its locks, its birth and its end. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "internal.h"

bool dmio_widen(uint64_t addr, size_t size, size_t unit,
                struct dmio_range *range)
{
    uint64_t mask = unit - 1;
    uint64_t last = addr + (size ? size - 1 : 0);

    range->addr = addr & ~mask;
    if (last < addr || (last | mask) == UINT64_MAX ||
        (last | mask) - range->addr >= SIZE_MAX) {
        errno = EINVAL;
        return false;
    }
    range->size = (last | mask) - range->addr + 1;
    return true;
}

bool dmio_spans(const struct dmio_mapping *mapping, uint64_t addr, size_t size)
{
    uint64_t offset = addr - mapping->window.addr;

    return offset < mapping->size && size <= mapping->size - offset;
}

uint64_t dmio_first_hole(const struct dmio_mapping *mapping, uint64_t addr,
                         size_t size)
{
    size_t offset = addr - mapping->window.addr;
    size_t last = (offset + (size ? size - 1 : 0)) >> DMIO_PAGE_SHIFT;

    if (!mapping->absent) {
        return DMIO_NO_ADDR;
    }
    for (size_t page = offset >> DMIO_PAGE_SHIFT; page <= last; page++) {
        if (mapping->absent[page / 8] & (1u << page % 8)) {
            return mapping->window.addr + (page << DMIO_PAGE_SHIFT);
        }
    }
    return DMIO_NO_ADDR;
}

bool dmio_add_lock(struct dmio_mapping *mapping, uint32_t forbidden)
{
    uint32_t refs = __atomic_load_n(&mapping->refs, __ATOMIC_RELAXED);

    /* Relaxed: the caller's hazard or the mutex has made the rest visible. */
    do {
        if ((refs & forbidden) || (refs & REFS_COUNT) == REFS_COUNT) {
            return false;
        }
    } while (!__atomic_compare_exchange_n(&mapping->refs, &refs, refs + 1, true,
                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    return true;
}

static void unlist(struct dmio_mapping *mapping)
{
    struct dmio_list *list = mapping->list;

    if (list) {
        TAILQ_REMOVE(&list->mappings, mapping, link);
        list->bytes -= mapping->size;
        list->count--;
        mapping->list = NULL;
    }
}

void dmio_move(struct dmio_cache *cache, struct dmio_mapping *mapping,
               enum list_id list)
{
    unlist(mapping);
    mapping->list = &cache->lists[list];
    TAILQ_INSERT_TAIL(&mapping->list->mappings, mapping, link);
    mapping->list->bytes += mapping->size;
    mapping->list->count++;
}

static void unmap(struct dmio_cache *cache, void *host, size_t size,
                  enum mapping_kind kind)
{
    const struct dmio_cache_config *config = &cache->config;
    size_t pages = size >> DMIO_PAGE_SHIFT;

    switch (kind) {
    case MAPPING_RAM:
    case MAPPING_PIN:
        config->backend->unmap(config->opaque, host, pages);
        break;
    case MAPPING_PLACEHOLDER:
        munmap(host, size);
        break;
    case MAPPING_GRANT:
    case MAPPING_WRITABLE_GRANT:
        config->backend->unmap_grants(config->opaque, host, pages);
        break;
    }
}

static struct dmio_mapping *take_descriptor(struct dmio_cache *cache)
{
    struct dmio_mapping *mapping = first_of(cache, LIST_SPARE);

    if (mapping) {
        unlist(mapping);
        return mapping;
    }
    mapping = calloc(1, sizeof(*mapping));
    if (mapping) {
        mapping->refs = REFS_CLOSED;
    }
    return mapping;
}

struct dmio_mapping *dmio_adopt(struct dmio_cache *cache, void *host,
                                struct dmio_range range, enum mapping_kind kind,
                                enum list_id list)
{
    struct dmio_mapping *mapping = take_descriptor(cache);

    if (mapping) {
        /* A reader with a stale pointer loads addr, and then ignores it. */
        __atomic_store_n(&mapping->window.addr, range.addr, __ATOMIC_RELAXED);
        mapping->window.host = host;
        mapping->size = range.size;
        mapping->kind = kind;
        if (dmio_reverse_add(cache, mapping)) {
            dmio_move(cache, mapping, list);
            dmio_announce(cache, mapping);
            return mapping;
        }
        dmio_move(cache, mapping, LIST_SPARE);
    }
    unmap(cache, host, range.size, kind);
    errno = ENOMEM;
    return NULL;
}

void dmio_announce(struct dmio_cache *cache, struct dmio_mapping *mapping)
{
    if (cache->config.mapped && mapping->kind != MAPPING_PLACEHOLDER) {
        cache->config.mapped(cache->config.opaque, mapping->window.host,
                             mapping->size);
    }
}

void dmio_withdraw(struct dmio_cache *cache, struct dmio_mapping *mapping)
{
    if (cache->config.unmapping && mapping->kind != MAPPING_PLACEHOLDER) {
        cache->config.unmapping(cache->config.opaque, mapping->window.host,
                                mapping->size);
    }
}

void dmio_destroy(struct dmio_cache *cache, struct dmio_mapping *mapping)
{
    dmio_withdraw(cache, mapping);
    /* Before the address can become someone else's. */
    dmio_reverse_remove(cache, mapping);
    unmap(cache, mapping->window.host, mapping->size, mapping->kind);
    free(mapping->absent);
    mapping->absent = NULL;
    dmio_move(cache, mapping, LIST_SPARE);
}
