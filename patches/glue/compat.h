/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All that differs between QEMU's releases, as far as the glue can tell. */
#ifndef XEN_DMIO_COMPAT_H
#define XEN_DMIO_COMPAT_H

/* Written by meson.build, from QEMU's sources. */
#include "hw/xen/dmio/qemu-features.h"

/* This must come before any other header of Xen's. */
#if __has_include("hw/xen/xen_native.h")
#include "hw/xen/xen_native.h"
#else
#include "hw/xen/xen_common.h"
#endif

#include "hw/xen/xen.h"
#include "qemu/main-loop.h"

#if __has_include("system/address-spaces.h")
#include "system/address-spaces.h"
#include "system/memory.h"
#else
#include "exec/address-spaces.h"
#include "exec/memory.h"
#endif

#if __has_include("system/ramlist.h")
#include "system/ramlist.h"
#else
#include "exec/ramlist.h"
#endif

#if __has_include("system/xen-mapcache.h")
#include "system/runstate.h"
#include "system/xen-mapcache.h"
#include "system/xen.h"
#else
#include "sysemu/runstate.h"
#include "sysemu/xen-mapcache.h"
#include "sysemu/xen.h"
#endif

#if __has_include("hw/core/boards.h")
#include "hw/core/boards.h"
#else
#include "hw/boards.h"
#endif

#if __has_include("hw/pci/pci_device.h")
#include "hw/pci/pci_device.h"
#else
#include "hw/pci/pci.h"
#endif

#ifdef XEN_COMPAT_PHYSMAP
#error "dmio needs the libraries of Xen 4.10 or later"
#endif

#ifndef bql_lock
#define bql_lock() qemu_mutex_lock_iothread()
#define bql_unlock() qemu_mutex_unlock_iothread()
#endif

#if XEN_DMIO_HAS_GRANTS
#include "hw/xen/xen-hvm-common.h"
#endif

static inline bool region_is_grants(const MemoryRegion *mr)
{
#if XEN_DMIO_HAS_GRANTS
    return mr == &xen_grants;
#else
    return false;
#endif
}

static inline bool machine_has_grants(void)
{
#if XEN_DMIO_HAS_GRANTS
    return xen_grants.ram_block;
#else
    return false;
#endif
}

static inline bool region_is_main_ram(MemoryRegion *mr)
{
#if XEN_DMIO_HAS_GRANTS
    return mr == &xen_memory;
#else
    return memory_region_get_ram_addr(mr) == 0;
#endif
}

/* The flag that keeps a device from being entered twice, or NULL. */
static inline bool *reentrancy_guard(MemoryRegion *mr)
{
#if XEN_DMIO_HAS_REENTRANCY_GUARD
    if (mr->dev && !mr->disable_reentrancy_guard && !mr->rom_device &&
        !mr->readonly) {
        return &mr->dev->mem_reentrancy_guard.engaged_in_io;
    }
#endif
    return NULL;
}

#endif
