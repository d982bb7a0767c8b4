/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The map cache's back end for Xen.  The handles remain the caller's. */
#ifndef DMIO_XEN_H
#define DMIO_XEN_H

#include "mapcache.h"

struct xc_interface_core;
struct xenforeignmemory_handle;
struct xengntdev_handle;

/* The opaque argument of dmio_xen_backend.  It must outlive the cache. */
struct dmio_xen {
    uint32_t domid;
    struct xenforeignmemory_handle *foreign;
    struct xengntdev_handle *grants; /* NULL: grants fail with ENODEV */
};

extern DMIO_API const struct dmio_backend dmio_xen_backend;

/* dmio_default_budget() for a domain, whose size libxenctrl is asked for. */
DMIO_API uint64_t dmio_xen_default_budget(struct xc_interface_core *control,
                                          uint32_t domid);

#endif
