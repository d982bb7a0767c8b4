/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "standin.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* Operations between looks at the clock. */
#define HIT_BATCH 8192
#define LOCK_BATCH 128

typedef uint8_t *map_function(uint64_t, uint64_t, uint8_t, bool);
typedef uint8_t *map_region_function(uintptr_t, uint64_t, uint64_t, uintptr_t,
                                     uint8_t, bool, bool);
typedef void release_function(uint8_t *);
typedef void create_function(void *, const char *, void *(*)(void *), void *,
                             int);
typedef void *join_function(void *);

#define QEMU_FUNCTION(type, address) ((type *)(uintptr_t)(address))

struct worker {
    CACHE_ALIGNED uint64_t qemu_thread[8]; /* room for a QemuThread */
    unsigned index;
    atomic_uint *awaited;
    uint64_t offset, operations, started_ns, finished_ns;
    bool failed;
};

static inline uint8_t *map(const struct probe *probe, uint64_t address,
                           bool lock)
{
    if (probe->qemu.region) {
        return QEMU_FUNCTION(map_region_function, probe->qemu.map)(
            probe->qemu.region, address, probe->size, 0, lock, lock, true);
    }
    return QEMU_FUNCTION(map_function, probe->qemu.map)(address, probe->size,
                                                        lock, lock);
}

static void release(const struct probe *probe, uint8_t *pointer)
{
    QEMU_FUNCTION(release_function, probe->qemu.release)(pointer);
}

/* A hit takes a few cycles, so the loop around it keeps to registers. */
static void look_up(struct worker *worker, uint64_t count)
{
    const struct probe probe = domain->probe;
    const uint64_t end = probe.base + probe.span;
    uint64_t address = probe.base + worker->offset;

    worker->operations += count;
    while (count--) {
        if (__builtin_expect(!map(&probe, address, false), 0)) {
            worker->failed = true;
        }
        address += probe.stride;
        address = address >= end ? address - probe.span : address;
    }
    worker->offset = address - probe.base;
}

static bool has_time_left(struct worker *worker)
{
    worker->finished_ns = now_ns();
    return worker->finished_ns - worker->started_ns < domain->probe.duration_ns;
}

/* The scheduler may otherwise leave both threads on one CPU for the run. */
static void take_own_cpu(unsigned index)
{
    cpu_set_t allowed, own;

    if (sched_getaffinity(0, sizeof(allowed), &allowed)) {
        return;
    }
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, &allowed) && index-- == 0) {
            CPU_ZERO(&own);
            CPU_SET(cpu, &own);
            sched_setaffinity(0, sizeof(own), &own);
            return;
        }
    }
}

static void *hit(void *opaque)
{
    struct worker *worker = opaque;

    take_own_cpu(worker->index);
    /* Spins, since a sleeping CPU would start late. */
    --*worker->awaited;
    while (*worker->awaited) {
        sched_yield();
    }
    worker->started_ns = now_ns();
    do {
        look_up(worker, HIT_BATCH);
    } while (has_time_left(worker));
    return NULL;
}

/* The threads are QEMU's own, with whatever it does as they start and end. */
static void hit_in_threads(struct probe *probe, struct worker *total)
{
    struct worker workers[PROBE_MAX_THREADS];
    atomic_uint awaited = probe->threads;

    for (unsigned i = 0; i < probe->threads; i++) {
        workers[i] = (struct worker){ .index = i, .awaited = &awaited };
        QEMU_FUNCTION(create_function, probe->qemu.create_thread)
        (workers[i].qemu_thread, "dmio-probe", hit, &workers[i], 0);
    }
    total->started_ns = UINT64_MAX;
    for (struct worker *worker = workers; worker < workers + probe->threads;
         worker++) {
        QEMU_FUNCTION(join_function, probe->qemu.join_thread)
        (worker->qemu_thread);
        total->operations += worker->operations;
        total->failed |= worker->failed;
        if (worker->started_ns < total->started_ns) {
            total->started_ns = worker->started_ns;
        }
        if (worker->finished_ns > total->finished_ns) {
            total->finished_ns = worker->finished_ns;
        }
    }
}

static void sweep(struct probe *probe, struct worker *worker)
{
    worker->started_ns = now_ns();
    look_up(worker, probe->span / probe->stride);
    worker->finished_ns = now_ns();
}

/* Uses held + 1 places, of which the one at next is not locked. */
static void cycle_locks(struct probe *probe, struct worker *worker)
{
    uint32_t places = probe->held + 1, next;
    uint8_t **locks = calloc(places, sizeof(*locks));

    if (!locks) {
        worker->failed = true;
        return;
    }
    for (next = 0; next < probe->held; next++) {
        locks[next] = map(probe, probe->base + next * probe->stride, true);
    }
    worker->started_ns = now_ns();
    do {
        for (unsigned i = 0; i < LOCK_BATCH; i++) {
            locks[next] = map(probe, probe->base + next * probe->stride, true);
            worker->failed |= !locks[next];
            next = next + 1 == places ? 0 : next + 1;
            release(probe, locks[next]);
        }
        worker->operations += LOCK_BATCH;
    } while (has_time_left(worker));

    /* Newest first, or a list would take quadratic time. */
    for (uint32_t age = 1; age < places; age++) {
        release(probe, locks[(next + places - age) % places]);
    }
    free(locks);
}

static bool read_words(struct probe *probe)
{
    for (unsigned n = 0; n < PROBE_WORDS; n++) {
        const uint8_t *pointer = map(probe, probe_place(probe, n), false);

        if (!pointer) {
            return false;
        }
        memcpy(&probe->words[n], pointer, sizeof(probe->words[n]));
    }
    return true;
}

uint64_t standin_run_probe(void)
{
    struct probe *probe = &domain->probe;
    struct worker total = { 0 };

    switch (probe->kind) {
    case PROBE_HITS:
        hit_in_threads(probe, &total);
        break;
    case PROBE_SWEEP:
        sweep(probe, &total);
        break;
    case PROBE_LOCKS:
        cycle_locks(probe, &total);
        break;
    }
    probe->operations = total.operations;
    probe->elapsed_ns = total.finished_ns - total.started_ns;
    return total.failed || !read_words(probe);
}
