/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Theory of operation; docs/mapcache.md has the argument in full.
 *
 * The table holds at most one published mapping for each bucket: the one that
 * starts in it.  A mapping's life is
 *
 *   queued <-> parked     published; parked ones are locked, so not evictable
 *      |         |
 *      |       held       retired, until its last lock is released
 *      v         v
 *        dying            retired, until no reader's hazard points at it
 *          v
 *        spare            unmapped
 *
 * Descriptors are reused but never freed, so a reader may follow a stale
 * pointer: it sets its hazard first, and then checks what it has found.
 */
#ifndef DMIO_MAPCACHE_INTERNAL_H
#define DMIO_MAPCACHE_INTERNAL_H

#include <sys/queue.h>

#include "dmio/mapcache.h"

/* The bits of dmio_mapping.refs.  With either flag the last release is slow. */
#define REFS_CLOSED 0x80000000u /* not published: lookups may not use it */
#define REFS_PARKED 0x40000000u
#define REFS_COUNT 0x3fffffffu

#define REVERSE_BITS 12
#define REVERSE_FANOUT (1u << REVERSE_BITS)

enum mapping_kind {
    MAPPING_RAM,
    MAPPING_PIN,
    MAPPING_PLACEHOLDER,
    MAPPING_GRANT,
    MAPPING_WRITABLE_GRANT,
};

/* Whole pages of guest address space. */
struct dmio_range {
    uint64_t addr;
    size_t size;
};

TAILQ_HEAD(dmio_mappings, dmio_mapping);

struct dmio_mapping {
    struct dmio_window window; /* first, so that the two convert */
    uint32_t refs;
    enum mapping_kind kind;
    size_t size;
    uint8_t *absent;           /* a bit per page, or NULL without holes */
    struct dmio_window *chain; /* the next one in the table's slot */
    struct dmio_list *list;
    TAILQ_ENTRY(dmio_mapping) link;
};

struct dmio_list {
    struct dmio_mappings mappings;
    uint64_t bytes;
    size_t count;
};

enum list_id {
    LIST_QUEUED, /* oldest first */
    LIST_PARKED,
    LIST_HELD, /* grants too */
    LIST_DYING,
    LIST_PINNED,
    LIST_SPARE,
    LIST_COUNT,
};

struct dmio_cache {
    struct dmio_cache_config config;
    size_t max_mappings;
    bool has_membarrier;

    /* Read without the mutex. */
    struct dmio_window *table[DMIO_TABLE_SLOTS];
    void *reverse[REVERSE_FANOUT];

    /* Covers all below, and every write above. */
    pthread_mutex_t mutex;
    struct dmio_list lists[LIST_COUNT];
    struct dmio_reader *readers;
    void *grants; /* a tsearch(3) tree */
    unsigned lean_misses;
    bool membarrier_registered;
    bool unsynced; /* something was retired after dmio_readers_sync() */
    struct dmio_cache_stats counted; /* with detached readers' hits */
};

static inline struct dmio_mapping *mapping_of(struct dmio_window *window)
{
    return (struct dmio_mapping *)window;
}

static inline struct dmio_window **slot_of(struct dmio_cache *cache,
                                           uint64_t addr)
{
    return &cache->table[(addr >> DMIO_BUCKET_SHIFT) % DMIO_TABLE_SLOTS];
}

static inline struct dmio_mapping *first_of(struct dmio_cache *cache,
                                            enum list_id list)
{
    return TAILQ_FIRST(&cache->lists[list].mappings);
}

/* Unless it says otherwise, each function below needs the mutex. */

/* mapping.c: one mapping */

/* Widens to multiples of @unit; false, with errno, if it wraps.  No mutex. */
bool dmio_widen(uint64_t addr, size_t size, size_t unit,
                struct dmio_range *range);
/* A hazard will do for these two. */
bool dmio_spans(const struct dmio_mapping *mapping, uint64_t addr, size_t size);
/* The first page of a spanned range that is a hole, or DMIO_NO_ADDR. */
uint64_t dmio_first_hole(const struct dmio_mapping *mapping, uint64_t addr,
                         size_t size);
/* Adds a lock, unless refs has one of @forbidden set or is full.  No mutex. */
bool dmio_add_lock(struct dmio_mapping *mapping, uint32_t forbidden);
void dmio_move(struct dmio_cache *cache, struct dmio_mapping *mapping,
               enum list_id list);
/* Makes a closed mapping in @list out of @host, or unmaps that and fails. */
struct dmio_mapping *dmio_adopt(struct dmio_cache *cache, void *host,
                                struct dmio_range range, enum mapping_kind kind,
                                enum list_id list);
void dmio_announce(struct dmio_cache *cache, struct dmio_mapping *mapping);
void dmio_withdraw(struct dmio_cache *cache, struct dmio_mapping *mapping);
void dmio_destroy(struct dmio_cache *cache, struct dmio_mapping *mapping);

/* frames.c: calls to the back end, which evict when there is no room */

/* Sets *@absent to a new bitmap of the holes, or to NULL. */
void *dmio_map_frames(struct dmio_cache *cache, void *at,
                      struct dmio_range range, uint8_t **absent);
/* The bytes before the first hole. */
size_t dmio_dense_size(const uint8_t *absent, size_t size);
/* dmio_dense_size() of the range as it is now.  With 0, errno says why. */
size_t dmio_probe(struct dmio_cache *cache, struct dmio_range range);

/* table.c: what lookups can see */

struct dmio_mapping *dmio_published(struct dmio_cache *cache, uint64_t addr);
void dmio_publish(struct dmio_cache *cache, struct dmio_mapping *mapping);
/* Unpublishes; dmio_reap() or the last release then unmaps. */
void dmio_retire(struct dmio_cache *cache, struct dmio_mapping *mapping);

/* fill.c: misses */

/* Returns a published mapping that serves the range. */
struct dmio_mapping *dmio_fill(struct dmio_reader *reader, uint64_t addr,
                               size_t size, bool for_lock);

/* reclaim.c: the budget */

void dmio_reap(struct dmio_cache *cache);
/* Evicts until a new mapping of @size fits, or with 0 until the rest does. */
void dmio_make_room(struct dmio_cache *cache, size_t size);
/* After a failed mapping: whether room was the cause, and some was made. */
bool dmio_recover_room(struct dmio_cache *cache);

/* reader.c: hazards */

bool dmio_membarrier_works(void);
void dmio_readers_sync(struct dmio_cache *cache);
bool dmio_readers_hold(struct dmio_cache *cache,
                       const struct dmio_mapping *mapping);

/* reverse.c: host address to mapping */

bool dmio_reverse_add(struct dmio_cache *cache, struct dmio_mapping *mapping);
void dmio_reverse_remove(struct dmio_cache *cache,
                         struct dmio_mapping *mapping);
void dmio_reverse_free(struct dmio_cache *cache);

/* No mutex.  Acquire: pairs with the stores in reverse.c. */
static inline struct dmio_mapping *dmio_reverse_find(struct dmio_cache *cache,
                                                     const void *host)
{
    uint64_t page = (uintptr_t)host >> DMIO_PAGE_SHIFT;
    uint64_t top = page >> (2 * REVERSE_BITS);
    void **node;

    if (top >= REVERSE_FANOUT) {
        return NULL;
    }
    node = __atomic_load_n(&cache->reverse[top], __ATOMIC_ACQUIRE);
    if (node) {
        node = __atomic_load_n(&node[(page >> REVERSE_BITS) % REVERSE_FANOUT],
                               __ATOMIC_ACQUIRE);
    }
    if (!node) {
        return NULL;
    }
    return __atomic_load_n(&node[page % REVERSE_FANOUT], __ATOMIC_ACQUIRE);
}

/* grant.c */

void dmio_drop_grant(struct dmio_cache *cache, struct dmio_mapping *grant);

/* budget.c: this process's limits; no mutex */

uint64_t dmio_address_space_share(void);
size_t dmio_mapping_count_share(void);

#endif
