/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the glue's files share.  All of it needs the BQL, unless it says not. */
#ifndef XEN_DMIO_INTERNAL_H
#define XEN_DMIO_INTERNAL_H

#include "compat.h"
#include "hooks.h"
#include "server.h"

/* mapcache.c; no BQL */

void *xen_dmio_lock(uint64_t ram_addr, size_t size);
/* Those of the calling thread. */
uint64_t xen_dmio_thread_misses(void);

/* absent.c; no BQL */

bool xen_dmio_is_sink(const void *host);

/* regions.c */

void xen_dmio_start_engine(void);

/* config.c */

void xen_dmio_watch_pci(void);

/* dirty.c: between begin and end, which nest, this thread's marks are merged */

void xen_dmio_dirty_begin(void);
void xen_dmio_dirty_flush(void);
void xen_dmio_dirty_end(void);

/* poll.c */

void xen_dmio_poll_after_request(void);

/* warn.c; no BQL */

typedef struct XenDmioWarning {
    unsigned quiet_until; /* in seconds */
    unsigned pause;
} XenDmioWarning;

/* For what a guest can repeat.  Start with a zeroed @warning for each cause. */
void xen_dmio_warn(XenDmioWarning *warning, const char *format, ...)
    G_GNUC_PRINTF(2, 3);

#endif
