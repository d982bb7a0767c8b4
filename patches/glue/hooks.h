/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What QEMU's machine, devices and memory code call, beside xen-mapcache.h.
 * This header needs neither Xen nor a target.
 */
#ifndef XEN_DMIO_HOOKS_H
#define XEN_DMIO_HOOKS_H

#include "exec/hwaddr.h"
#include "qom/object.h"

#include "dmio/bulk.h"

/* The machine */

void xen_dmio_add_properties(ObjectClass *oc);

/* Devices */

/* Gives @mr a bulk hook, for whenever it is mapped in @space. */
void xen_dmio_set_bulk(MemoryRegion *mr, enum dmio_space space,
                       dmio_bulk_hook *hook, void *opaque);

/*
 * For a hook that has taken the last span of a request: calls @work as soon as
 * the guest has its reply.  Only a reset of the machine can come in between.
 */
void xen_dmio_after_reply(void (*work)(void *opaque), void *opaque);

/* Instead, prefetches the next page to copy.  Neither need be mapped. */
void xen_dmio_expect_copy(const void *destination, const void *source);

/* In ide/core.c.  Takes an IDEBus. */
dmio_bulk_hook ide_data_bulk;

/* In vga.c, for adapters that extend VGA.  Takes a VGACommonState. */
dmio_bulk_hook vga_mem_bulk;

/* Memory */

/*
 * Call it at once when xen_map_cache() has failed.  Returns as much of the
 * range as can be had, or a page that reads as all ones and drops writes, and
 * cuts *@size (if not NULL) to match.  Only a lock can fail, with a size of 0.
 */
void *xen_dmio_map_rest(MemoryRegion *mr, uint64_t ram_addr, hwaddr *size,
                        bool lock, bool is_write);

/* Maps a whole RAM block, for as long as it exists.  Never NULL. */
void *xen_dmio_pin(uint64_t ram_addr, uint64_t size);
void xen_dmio_unpin(void *host);

/* Returns true if the range will be marked dirty before the guest resumes. */
bool xen_dmio_defer_dirty(MemoryRegion *mr, hwaddr addr, hwaddr size);

#endif
