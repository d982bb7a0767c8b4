/* SPDX-License-Identifier: GPL-2.0-or-later */
/* libxenforeignmemory and libxengnttab. */
#include "accounting.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <xenforeignmemory.h>
#include <xengnttab.h>

/* How many of the frames go in one mmap(): neighbours, or holes. */
static size_t run_length(const int64_t *frames, size_t count)
{
    size_t run = 1;

    while (run < count &&
           frames[run] ==
               (frames[0] == NO_FRAME ? NO_FRAME : frames[0] + (int64_t)run)) {
        run++;
    }
    return run;
}

/* Xen fills in the page tables at once, hence MAP_POPULATE. */
static void *map_run(void *address, int prot, int flags, int64_t frame,
                     size_t pages)
{
    if (frame == NO_FRAME) {
        return plain_mmap(address, pages * DOMAIN_PAGE, PROT_NONE,
                          flags | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    }
    return plain_mmap(address, pages * DOMAIN_PAGE, prot,
                      flags | MAP_SHARED | MAP_POPULATE, domain->frames_fd,
                      frame * DOMAIN_PAGE);
}

static void *map_frames(void *address, int prot, int flags,
                        const int64_t *frames, size_t pages)
{
    bool one_run = run_length(frames, pages) == pages;
    char *base =
        map_run(address, prot, flags, one_run ? frames[0] : NO_FRAME, pages);

    if (base == MAP_FAILED) {
        return NULL;
    }
    for (size_t page = 0, run; !one_run && page < pages; page += run) {
        run = run_length(frames + page, pages - page);
        if (frames[page] != NO_FRAME &&
            map_run(base + page * DOMAIN_PAGE, prot, MAP_FIXED, frames[page],
                    run) == MAP_FAILED) {
            munmap(base, pages * DOMAIN_PAGE);
            return fail_null(ENOMEM);
        }
    }
    return base;
}

xenforeignmemory_handle *xenforeignmemory_open(struct xentoollog_logger *logger,
                                               unsigned open_flags)
{
    return standin_open();
}

int xenforeignmemory_close(xenforeignmemory_handle *fmem)
{
    return 0;
}

static bool over_map_limit(size_t pages)
{
    return domain->map_limit &&
           domain->counters[COUNT_BYTES_MAPPED] + pages * DOMAIN_PAGE >
               domain->map_limit;
}

void *xenforeignmemory_map2(xenforeignmemory_handle *fmem, uint32_t dom,
                            void *addr, int prot, int flags, size_t pages,
                            const xen_pfn_t arr[], int err[])
{
    bool complete = true;
    int64_t *frames;
    void *base;

    hypercall();
    if (!pages) {
        return fail_null(EINVAL);
    }
    if (!(flags & MAP_FIXED) && over_map_limit(pages)) {
        return fail_null(ENOMEM);
    }
    frames = calloc(pages, sizeof(*frames));
    if (!frames) {
        return NULL;
    }
    for (size_t i = 0; i < pages; i++) {
        frames[i] = domain_frame(domain, arr[i]);
        complete &= frames[i] != NO_FRAME;
        if (err) {
            err[i] = frames[i] == NO_FRAME ? -EINVAL : 0;
        }
    }
    base = complete || err ? map_frames(addr, prot, flags, frames, pages)
                           : fail_null(EINVAL);
    free(frames);
    if (base) {
        domain->counters[COUNT_MAPS]++;
        domain->counters[COUNT_PAGES_MAPPED] += pages;
        account_foreign(base, pages * DOMAIN_PAGE);
    }
    return base;
}

void *xenforeignmemory_map(xenforeignmemory_handle *fmem, uint32_t dom,
                           int prot, size_t pages, const xen_pfn_t arr[],
                           int err[])
{
    return xenforeignmemory_map2(fmem, dom, NULL, prot, 0, pages, arr, err);
}

int xenforeignmemory_unmap(xenforeignmemory_handle *fmem, void *addr,
                           size_t pages)
{
    return munmap(addr, pages * DOMAIN_PAGE);
}

xenforeignmemory_resource_handle *
xenforeignmemory_map_resource(xenforeignmemory_handle *fmem, domid_t domid,
                              unsigned int type, unsigned int id,
                              unsigned long frame, unsigned long nr_frames,
                              void **paddr, int prot, int flags)
{
    hypercall();
    if (type != XENMEM_resource_ioreq_server || frame + nr_frames > 2) {
        return fail_null(EINVAL);
    }
    *paddr = (char *)domain + frame * DOMAIN_PAGE;
    return standin_open();
}

int xenforeignmemory_unmap_resource(xenforeignmemory_handle *fmem,
                                    xenforeignmemory_resource_handle *fres)
{
    return 0;
}

xengnttab_handle *xengnttab_open(struct xentoollog_logger *logger,
                                 unsigned open_flags)
{
    void *handle = standin_open();

    return handle && domain->has_grant_device ? handle : fail_null(ENOENT);
}

int xengnttab_close(xengnttab_handle *xgt)
{
    return 0;
}

int xengnttab_set_max_grants(xengnttab_handle *xgt, uint32_t nr_grants)
{
    return 0;
}

static int64_t granted_frame(uint32_t ref, int prot)
{
    if (ref >= DOMAIN_MAX_GRANTS || !domain->grants[ref].valid ||
        ((prot & PROT_WRITE) && !domain->grants[ref].writable)) {
        return NO_FRAME;
    }
    return domain_frame(domain, domain->grants[ref].gfn);
}

void *xengnttab_map_domain_grant_refs(xengnttab_handle *xgt, uint32_t count,
                                      uint32_t domid, uint32_t *refs, int prot)
{
    int64_t frames[DOMAIN_MAX_GRANTS];
    void *base;

    hypercall();
    if (!count || count > DOMAIN_MAX_GRANTS) {
        return fail_null(EINVAL);
    }
    for (uint32_t i = 0; i < count; i++) {
        frames[i] = granted_frame(refs[i], prot);
        if (frames[i] == NO_FRAME) {
            return fail_null(EINVAL);
        }
    }
    base = map_frames(NULL, prot, 0, frames, count);
    if (base) {
        domain->counters[COUNT_GRANT_MAPS]++;
        domain->counters[COUNT_GRANTS_MAPPED] += count;
    }
    return base;
}

void *xengnttab_map_grant_ref(xengnttab_handle *xgt, uint32_t domid,
                              uint32_t ref, int prot)
{
    return xengnttab_map_domain_grant_refs(xgt, 1, domid, &ref, prot);
}

int xengnttab_unmap(xengnttab_handle *xgt, void *start_address, uint32_t count)
{
    hypercall();
    domain->counters[COUNT_GRANTS_MAPPED] -= count;
    return plain_munmap(start_address, (size_t)count * DOMAIN_PAGE);
}

/* Only PV back ends copy, and the empty store starts none. */
int xengnttab_grant_copy(xengnttab_handle *xgt, uint32_t count,
                         xengnttab_grant_copy_segment_t *segs)
{
    return fail(EOPNOTSUPP);
}
