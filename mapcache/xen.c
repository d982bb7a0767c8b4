/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The back end on libxenforeignmemory, libxengnttab and libxenctrl. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <xenctrl.h>
#include <xenforeignmemory.h>
#include <xengnttab.h>

#include "dmio/xen.h"

#define NO_FRAME ((xen_pfn_t)-1)

static void *map_frames(void *opaque, void *at, uint64_t gfn, size_t pages,
                        int *errors)
{
    const struct dmio_xen *xen = opaque;
    xen_pfn_t *frames = calloc(pages, sizeof(*frames));
    void *host;

    if (!frames) {
        return NULL;
    }
    for (size_t i = 0; i < pages; i++) {
        /* On i386 a frame number could otherwise be cut to another's. */
        frames[i] = gfn + i < NO_FRAME ? gfn + i : NO_FRAME;
    }
    host = xenforeignmemory_map2(xen->foreign, xen->domid, at,
                                 PROT_READ | PROT_WRITE, at ? MAP_FIXED : 0,
                                 pages, frames, errors);
    free(frames);
    return host;
}

static void unmap_frames(void *opaque, void *host, size_t pages)
{
    const struct dmio_xen *xen = opaque;

    xenforeignmemory_unmap(xen->foreign, host, pages);
}

static void *map_grants(void *opaque, uint32_t ref, size_t pages, bool writable)
{
    const struct dmio_xen *xen = opaque;
    uint32_t *refs;
    void *host;

    if (!xen->grants) {
        errno = ENODEV;
        return NULL;
    }
    refs = calloc(pages, sizeof(*refs));
    if (!refs) {
        return NULL;
    }
    for (size_t i = 0; i < pages; i++) {
        refs[i] = ref + i;
    }
    host = xengnttab_map_domain_grant_refs(xen->grants, pages, xen->domid, refs,
                                           PROT_READ |
                                               (writable ? PROT_WRITE : 0));
    free(refs);
    return host;
}

static void unmap_grants(void *opaque, void *host, size_t pages)
{
    const struct dmio_xen *xen = opaque;

    xengnttab_unmap(xen->grants, host, pages);
}

const struct dmio_backend dmio_xen_backend = {
    .map = map_frames,
    .unmap = unmap_frames,
    .map_grants = map_grants,
    .unmap_grants = unmap_grants,
};

uint64_t dmio_xen_default_budget(xc_interface *control, uint32_t domid)
{
    xen_pfn_t last;

    /* A stubdomain may not be allowed to ask. */
    if (xc_domain_maximum_gpfn(control, domid, &last) < 0) {
        return dmio_default_budget(0);
    }
    return dmio_default_budget(((uint64_t)last + 1) << DMIO_PAGE_SHIFT);
}
