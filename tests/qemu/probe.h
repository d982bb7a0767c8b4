/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A module that tests load into QEMU, to see what no guest can. */
#ifndef DMIO_TESTS_QEMU_PROBE_H
#define DMIO_TESTS_QEMU_PROBE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What QEMU's RAM block notifiers were told. */
struct probe_counts {
    uint64_t added, removed;
    uint64_t unpaired; /* added twice, or removed without being added */
    uint64_t in_coroutine;
    uint64_t live_bytes;
};

extern struct probe_counts probe_counts;

/* Takes QEMU's ram_block_notifier_add() and qemu_in_coroutine(). */
void probe_watch(void (*add)(void *notifier), bool (*in_coroutine)(void));

/* Makes this copy when QEMU next maps guest memory. Needs probe_watch(). */
void probe_copy_at_next_map(void *to, const void *from, size_t size);

/* The opaque of the handlers below. */
struct probe_device {
    uint64_t digest; /* of every call so far; reads return it, in full width */
    /* When this runs down to 0, the handler enables the overlay. */
    uint64_t calls_left;
    uint64_t overlay;
    uint64_t memory_region_set_enabled;
};

uint64_t probe_device_read(void *opaque, uint64_t offset, unsigned size);
void probe_device_write(void *opaque, uint64_t offset, uint64_t value,
                        unsigned size);
/* Refuses some accesses. QEMU passes more arguments, which this ignores. */
bool probe_device_accepts(void *opaque, uint64_t offset, unsigned size,
                          bool is_write);

#endif
