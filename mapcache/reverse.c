/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A three-level radix tree from host page to mapping.  Nodes stay until the
 * cache is freed, so dmio_reverse_find() needs no protection.
 */
#include <stdlib.h>

#include "internal.h"

static void **child(void **slot)
{
    if (!*slot) {
        /* Release: pairs with dmio_reverse_find(). */
        __atomic_store_n(slot, calloc(REVERSE_FANOUT, sizeof(void *)),
                         __ATOMIC_RELEASE);
    }
    return *slot;
}

static void **leaf_of(struct dmio_cache *cache, uint64_t page)
{
    uint64_t top = page >> (2 * REVERSE_BITS);
    void **node = top < REVERSE_FANOUT ? child(&cache->reverse[top]) : NULL;

    return node ? child(&node[(page >> REVERSE_BITS) % REVERSE_FANOUT]) : NULL;
}

/* Stops at the first page whose leaf it can't get. */
static bool set_pages(struct dmio_cache *cache,
                      const struct dmio_mapping *mapping, void *value)
{
    uint64_t page = (uintptr_t)mapping->window.host >> DMIO_PAGE_SHIFT;
    uint64_t end = page + (mapping->size >> DMIO_PAGE_SHIFT);

    while (page < end) {
        void **leaf = leaf_of(cache, page);

        if (!leaf) {
            return false;
        }
        do {
            /* Release: pairs with dmio_reverse_find(). */
            __atomic_store_n(&leaf[page % REVERSE_FANOUT], value,
                             __ATOMIC_RELEASE);
            page++;
        } while (page < end && page % REVERSE_FANOUT);
    }
    return true;
}

bool dmio_reverse_add(struct dmio_cache *cache, struct dmio_mapping *mapping)
{
    if (set_pages(cache, mapping, mapping)) {
        return true;
    }
    dmio_reverse_remove(cache, mapping);
    return false;
}

void dmio_reverse_remove(struct dmio_cache *cache, struct dmio_mapping *mapping)
{
    set_pages(cache, mapping, NULL);
}

void dmio_reverse_free(struct dmio_cache *cache)
{
    for (size_t top = 0; top < REVERSE_FANOUT; top++) {
        void **node = cache->reverse[top];

        for (size_t i = 0; node && i < REVERSE_FANOUT; i++) {
            free(node[i]);
        }
        free(node);
    }
}
