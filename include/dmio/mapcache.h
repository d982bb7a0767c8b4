/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A bounded cache of mappings of a guest's memory.
 *
 * There are four ways to get a pointer, each with its own lifetime:
 *
 *   dmio_lookup()      until the next call that takes the same reader
 *   dmio_lock()        until dmio_release()
 *   dmio_lock_grant()  until dmio_release()
 *   dmio_pin()         until dmio_unpin()
 *
 * No eviction or invalidation, in any thread, ends a lifetime early.  A reader
 * belongs to one thread; everything else may be called from any.  Functions
 * that return a pointer fail with NULL and set errno:
 *
 *   ENXIO      the guest lacks a page of the range; a later call tries again
 *   ENOMEM     no room, even with everything evicted
 *   EOVERFLOW  too many locks on one mapping
 *   EINVAL     the range wraps around
 *
 * or pass on the back end's error.  A size of 0 means the page around addr.
 */
#ifndef DMIO_MAPCACHE_H
#define DMIO_MAPCACHE_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "api.h"

#define DMIO_PAGE_SHIFT 12
#define DMIO_PAGE_SIZE ((size_t)1 << DMIO_PAGE_SHIFT)

/* A miss maps whole buckets. */
#define DMIO_BUCKET_SHIFT (sizeof(void *) == 8 ? 20 : 16)
#define DMIO_BUCKET_SIZE ((size_t)1 << DMIO_BUCKET_SHIFT)

#define DMIO_MIN_BUDGET (2 * DMIO_BUCKET_SIZE)
#define DMIO_NO_ADDR UINT64_MAX

/* Where mappings come from.  xen.h has the one for Xen. */
struct dmio_backend {
    /*
     * Maps consecutive frames read-write, in place of what is at @at unless
     * that is NULL.  Sets errors[i] to 0 for each page that the guest has.
     */
    void *(*map)(void *opaque, void *at, uint64_t gfn, size_t pages,
                 int *errors);
    void (*unmap)(void *opaque, void *host, size_t pages);

    /* Optional.  Maps consecutive grant references, all or none. */
    void *(*map_grants)(void *opaque, uint32_t ref, size_t pages,
                        bool writable);
    void (*unmap_grants)(void *opaque, void *host, size_t pages);
};

struct dmio_cache_config {
    const struct dmio_backend *backend;
    void *opaque;

    /*
     * The bytes that may stay mapped, apart from locks, pins and each reader's
     * last lookup.  0 picks dmio_default_budget(0).  It is cut to a quarter of
     * what RLIMIT_AS leaves.
     */
    uint64_t budget;

    /*
     * Optional, and called in pairs for each mapping of guest memory.  They
     * may call dmio_addr_of(), and nothing else of the cache.
     */
    void (*mapped)(void *opaque, void *host, size_t size);
    void (*unmapping)(void *opaque, void *host, size_t size);
};

struct dmio_cache_stats {
    uint64_t hits;
    uint64_t misses;
    uint64_t evictions;
    uint64_t invalidations;
    uint64_t mapped_bytes; /* everything, with locks, pins and grants */
    uint64_t locked_bytes; /* the part that locks and pins hold */
    uint64_t locks;
    uint64_t budget;
};

/* The part of a mapping that dmio_hit() reads.  Private. */
struct dmio_window {
    uint64_t addr; /* first, so that it is aligned on i386 too */
    size_t dense;  /* bytes before the first hole; 0 unless published */
    uint8_t *host;
};

#define DMIO_TABLE_SLOTS 65536

/* A thread's handle on the cache.  Only @misses is for the caller to read. */
struct dmio_reader {
    struct dmio_window **table; /* NULL while dmio_hit() must not be used */
    struct dmio_window *hazard; /* stays mapped, whatever other threads do */
    size_t hits;
    uint64_t misses;
    struct dmio_cache *cache;
    struct dmio_reader *next;
    pthread_t thread;
};

/* A budget that suits this machine and a guest of that size (0: unknown). */
DMIO_API uint64_t dmio_default_budget(uint64_t guest_bytes);

/*
 * Fails with EINVAL for a budget below DMIO_MIN_BUDGET.  If membarrier(2) works
 * at this point, no later seccomp filter may forbid it.
 */
DMIO_API struct dmio_cache *
dmio_cache_new(const struct dmio_cache_config *config);

/* Unmaps everything.  All readers must be detached. */
DMIO_API void dmio_cache_free(struct dmio_cache *cache);

DMIO_API void dmio_cache_stats(struct dmio_cache *cache,
                               struct dmio_cache_stats *stats);

/* No lookup or lock that starts afterwards uses a mapping made before. */
DMIO_API void dmio_invalidate(struct dmio_cache *cache);

/* Binds @reader to the calling thread. */
DMIO_API void dmio_reader_attach(struct dmio_reader *reader,
                                 struct dmio_cache *cache);
DMIO_API void dmio_reader_detach(struct dmio_reader *reader);

/* Ends the life of the last lookup's pointer, so that it can be unmapped. */
static inline void dmio_reader_drop(struct dmio_reader *reader)
{
    /* Release: pairs with the scan in dmio_readers_hold(). */
    __atomic_store_n(&reader->hazard, NULL, __ATOMIC_RELEASE);
}

/* Private.  Only the reader's thread writes the counter. */
static inline void dmio_count_hit(struct dmio_reader *reader)
{
#ifdef __x86_64__
    /* The same as below, for which compilers take a tenth of a hit's time. */
    __asm__("incq %0" : "+m"(reader->hits));
#else
    __atomic_store_n(&reader->hits, reader->hits + 1, __ATOMIC_RELAXED);
#endif
}

/*
 * The inline part of dmio_lookup(): false means "ask dmio_lookup_slow()".  A
 * zeroed reader always gets false.
 */
static inline bool dmio_hit(struct dmio_reader *reader, uint64_t addr,
                            size_t size, void **host)
{
    struct dmio_window *window;
    uint64_t offset;
    size_t dense;

    if (dmio_unlikely(!reader->table)) {
        return false;
    }
    /* Acquire: pairs with the store to the slot in dmio_publish(). */
    window = __atomic_load_n(
        &reader->table[(addr >> DMIO_BUCKET_SHIFT) % DMIO_TABLE_SLOTS],
        __ATOMIC_ACQUIRE);
    if (dmio_unlikely(!window)) {
        return false;
    }
    /* Release: as in dmio_reader_drop(), for the previous pointer. */
    __atomic_store_n(&reader->hazard, window, __ATOMIC_RELEASE);
    /* Announce, then check: pairs with dmio_readers_sync(). */
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    /* Acquire: pairs with the store to dense in dmio_publish(). */
    dense = __atomic_load_n(&window->dense, __ATOMIC_ACQUIRE);
    offset = addr - __atomic_load_n(&window->addr, __ATOMIC_RELAXED);
    if (dmio_unlikely(offset >= dense || size > dense - offset)) {
        return false;
    }
    dmio_count_hit(reader);
    *host = window->host + offset;
    return true;
}

DMIO_API void *dmio_lookup_slow(struct dmio_reader *reader, uint64_t addr,
                                size_t size);

/* A hit takes no lock and does no atomic read-modify-write. */
static inline void *dmio_lookup(struct dmio_reader *reader, uint64_t addr,
                                size_t size)
{
    void *host;

    if (dmio_likely(dmio_hit(reader, addr, size, &host))) {
        return host;
    }
    return dmio_lookup_slow(reader, addr, size);
}

/* Each call needs its own release.  A hit is lock-free. */
DMIO_API void *dmio_lock(struct dmio_reader *reader, uint64_t addr,
                         size_t size);

/*
 * Locks the grants that back a window at @base, in which page N is grant
 * reference N.  They are unmapped at the last release.
 */
DMIO_API void *dmio_lock_grant(struct dmio_cache *cache, uint64_t base,
                               uint64_t addr, size_t size, bool writable);

/* Takes any pointer into the range.  Ignores pins, NULL and foreign memory. */
DMIO_API void dmio_release(struct dmio_cache *cache, const void *host);

/*
 * The lock-free part of dmio_release().  Does nothing and returns false if the
 * release might unmap something.
 */
DMIO_API bool dmio_try_release(struct dmio_cache *cache, const void *host);

/* The guest address behind a live pointer; DMIO_NO_ADDR for foreign memory. */
DMIO_API uint64_t dmio_addr_of(struct dmio_cache *cache, const void *host);

/* How many bytes from @addr on the guest has, up to @size.  Not cached. */
DMIO_API size_t dmio_present(struct dmio_cache *cache, uint64_t addr,
                             size_t size);

/* A private mapping that keeps its frames wherever the guest moves them. */
DMIO_API void *dmio_pin(struct dmio_cache *cache, uint64_t addr, size_t size);

/* A pin of zeroed anonymous memory, for frames whose place is not known yet. */
DMIO_API void *dmio_pin_placeholder(struct dmio_cache *cache, uint64_t addr,
                                    size_t size);

/*
 * Puts the frames at @new_addr behind the pinned range at @addr, which keeps
 * its host and guest addresses, and returns the host address.  If the frames
 * can't be mapped, the range becomes a placeholder and *@placeholder is set.
 * Fails with ENOENT if no pin holds the range.
 */
DMIO_API void *dmio_repin(struct dmio_cache *cache, uint64_t addr,
                          uint64_t new_addr, size_t size, bool *placeholder);

/* Ignores anything but a pointer into a pin. */
DMIO_API void dmio_unpin(struct dmio_cache *cache, const void *host);

#endif
