/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the tests of the patched QEMU share. */
#ifndef DMIO_TESTS_QEMU_SUPPORT_H
#define DMIO_TESTS_QEMU_SUPPORT_H

#include <inttypes.h>

#include "drivers.h"

#define BUCKET MiB
/* A page of RAM for descriptors. */
#define SCRATCH 0x8000

/* QEMU's pc-testdev: registers that keep what is written, and much MMIO. */
#define TESTDEV_PORT 0xe0
#define TESTDEV_BYTE_PORT 0xe8
#define TESTDEV_IRQ_PORTS 0x2000
#define TESTDEV_MEMORY 0xff000000
#define TESTDEV_MEMORY_SIZE (64 * KiB)

#define ARGS(...) ((const char *const[]){ __VA_ARGS__, NULL })

const char *stock_qemu(void);
const char *patched_qemu(void);
bool qemu_is_at_least(unsigned major);

Guest *start_patched(struct guest_config config);
#define START_PATCHED(...) start_patched((struct guest_config){ __VA_ARGS__ })

/* A member of dmio-stats. */
uint64_t dmio_stat(Guest *guest, const char *name);
/* How many lines of QEMU's output hold text. */
unsigned lines_with(Guest *guest, const char *text);
/* A file of QEMU's /proc folder. */
char *qemu_proc_file(Guest *guest, const char *name);
/* Asserts that QEMU's main thread neither runs nor wakes for a while. */
void assert_idle(Guest *guest);
/* A digest of the picture, which QEMU redraws only where it is dirty. */
char *screen_digest(Guest *guest);

/* Bytes that depend on the seed alone. */
void fill_noise(void *data, size_t size, uint64_t seed);
GBytes *noise(size_t size, uint64_t seed);
/* A file that QEMU can open through /proc, until it is closed. */
int noise_file(size_t size, uint64_t seed);
void write_noise(Guest *guest, uint64_t address, size_t size, uint64_t seed);
void assert_memory(Guest *guest, uint64_t address, const void *expected,
                   size_t size);
void assert_all_ones(const void *data, size_t size);

/* Transfers from or to the start of the disk. False if the drive objects. */
bool disk_dma(Guest *guest, bool to_disk, uint32_t address, uint32_t size);

#endif
