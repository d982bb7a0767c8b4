/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * QEMU drops foreign mappings with munmap() or by mapping over them, not
 * through Xen's libraries. To count them, both calls are interposed, and a
 * two-level bitmap says which pages of the address space are foreign.
 */
#undef _FILE_OFFSET_BITS /* It would rename mmap to mmap64. */
#include "accounting.h"

#include <pthread.h>
#include <sys/mman.h>

#define LEAF_PAGES (UINT64_C(1) << 20)
#define LEAVES (1 << 16) /* 48 bits of address */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t *leaves[LEAVES];

void *plain_mmap(void *address, size_t size, int prot, int flags, int fd,
                 int64_t offset)
{
#ifdef SYS_mmap2
    return (void *)syscall(SYS_mmap2, address, size, prot, flags, fd,
                           (long)(offset / DOMAIN_PAGE));
#else
    return (void *)syscall(SYS_mmap, address, size, prot, flags, fd, offset);
#endif
}

int plain_munmap(void *address, size_t size)
{
    return syscall(SYS_munmap, address, size);
}

static uint64_t *new_leaf(void)
{
    void *leaf = plain_mmap(NULL, LEAF_PAGES / 8, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    return leaf == MAP_FAILED ? NULL : leaf;
}

/* Returns how many bytes changed sides. The caller holds the lock. */
static uint64_t mark(void *address, size_t size, bool foreign)
{
    uint64_t page = (uintptr_t)address / DOMAIN_PAGE;
    uint64_t end = page + (size + DOMAIN_PAGE - 1) / DOMAIN_PAGE;
    uint64_t changed = 0;

    while (page < end) {
        uint64_t **leaf = &leaves[page / LEAF_PAGES % LEAVES];
        uint64_t run = 64 - page % 64;
        uint64_t mask, *word;

        if (!*leaf && foreign) {
            *leaf = new_leaf();
        }
        if (!*leaf) {
            page += LEAF_PAGES - page % LEAF_PAGES;
            continue;
        }
        run = run < end - page ? run : end - page;
        mask = UINT64_MAX >> (64 - run) << page % 64;
        word = &(*leaf)[page % LEAF_PAGES / 64];
        mask &= foreign ? ~*word : *word;
        *word ^= mask;
        changed += __builtin_popcountll(mask);
        page += run;
    }
    return changed * DOMAIN_PAGE;
}

void account_foreign(void *address, size_t size)
{
    _Atomic uint64_t *counters = domain->counters;

    pthread_mutex_lock(&lock);
    counters[COUNT_BYTES_MAPPED] += mark(address, size, true);
    if (counters[COUNT_BYTES_MAPPED] > counters[COUNT_PEAK_BYTES_MAPPED]) {
        counters[COUNT_PEAK_BYTES_MAPPED] = counters[COUNT_BYTES_MAPPED];
    }
    pthread_mutex_unlock(&lock);
}

/* Comes before the system call, after which the range may be another's. */
static void account_removal(void *address, size_t size)
{
    uint64_t removed;

    if (!domain) {
        return;
    }
    pthread_mutex_lock(&lock);
    removed = mark(address, size, false);
    if (removed) {
        domain->counters[COUNT_UNMAPS]++;
        domain->counters[COUNT_BYTES_MAPPED] -= removed;
    }
    pthread_mutex_unlock(&lock);
}

int munmap(void *addr, size_t len)
{
    account_removal(addr, len);
    return plain_munmap(addr, len);
}

void *mmap64(void *addr, size_t len, int prot, int flags, int fd,
             off64_t offset)
{
    if (flags & MAP_FIXED) {
        account_removal(addr, len);
    }
    return plain_mmap(addr, len, prot, flags, fd, offset);
}

void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
    return mmap64(addr, len, prot, flags, fd, offset);
}
