/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells traces which device is behind a port, an address or an fw_cfg key. */
#include "qemu/osdep.h"
#include "qemu/bswap.h"
#include "qemu/rcu.h"
#include "hw/nvram/fw_cfg.h"

#include "compat.h"
#include "dmio/trace.h"
#include "trace.h"

/* Xen's IOREQ_TYPE_*, which are ABI.  QEMU's way to Xen's header varies. */
enum {
    TYPE_PIO = 0,
    TYPE_COPY = 1,
    TYPE_PCI_CONFIG = 2,
};

typedef struct WatchedSpace {
    MemoryListener listener;
    AddressSpace *as;
    uint8_t type;
} WatchedSpace;

static WatchedSpace spaces[] = {
    { .as = &address_space_io, .type = TYPE_PIO },
    { .as = &address_space_memory, .type = TYPE_COPY },
};

/* Follows QOM parents: the `owner` of a port list's region is no device. */
static const char *device_type(const MemoryRegion *mr)
{
    for (Object *obj = mr->parent_obj.parent; obj; obj = obj->parent) {
        if (object_dynamic_cast(obj, TYPE_DEVICE)) {
            return object_get_typename(obj);
        }
    }
    return "";
}

static void report_range(const WatchedSpace *space, const MemoryRegion *mr,
                         hwaddr start, Int128 size, bool present)
{
    const char *name = memory_region_name(mr);
    const char *device = device_type(mr);

    /* Unassigned ports, and the guest's own RAM. */
    if (mr == space->as->root || (mr->ram && !*device)) {
        return;
    }
    dmio_trace_region(&(struct dmio_trace_region){
        .addr = start,
        .size = int128_gethi(size) ? UINT64_MAX : int128_getlo(size),
        .name = name ? name : "",
        .device = device,
        .type = space->type,
        .present = present,
    });
}

static void report_section(MemoryListener *listener,
                           const MemoryRegionSection *section, bool present)
{
    if (dmio_tracing()) {
        report_range(container_of(listener, WatchedSpace, listener),
                     section->mr, section->offset_within_address_space,
                     section->size, present);
    }
}

static void region_added(MemoryListener *listener, MemoryRegionSection *section)
{
    report_section(listener, section, true);
}

static void region_deleted(MemoryListener *listener,
                           MemoryRegionSection *section)
{
    report_section(listener, section, false);
}

static bool dump_range(Int128 start, Int128 size, const MemoryRegion *mr,
                       hwaddr offset, void *space)
{
    report_range(space, mr, int128_get64(start), size, true);
    return false;
}

static void report_pci_function(Object *obj, bool present)
{
    PCIDevice *dev = (PCIDevice *)object_dynamic_cast(obj, TYPE_PCI_DEVICE);

    if (!dev) {
        return;
    }
    dmio_trace_region(&(struct dmio_trace_region){
        .addr = (uint64_t)pci_get_bdf(dev) << 32,
        .size = PCIE_CONFIG_SPACE_SIZE,
        .name = "pci-config",
        .device = object_get_typename(obj),
        .type = TYPE_PCI_CONFIG,
        .present = present,
    });
}

static void device_realized(DeviceListener *listener, DeviceState *dev)
{
    report_pci_function(OBJECT(dev), true);
}

static void device_unrealized(DeviceListener *listener, DeviceState *dev)
{
    report_pci_function(OBJECT(dev), false);
}

/* The directory is complete before the guest's first request. */
static void report_fw_cfg_files(Object *obj)
{
    FWCfgState *s = (FWCfgState *)object_dynamic_cast(obj, TYPE_FW_CFG);

    if (!s || !s->files) {
        return;
    }
    for (uint32_t i = 0; i < be32_to_cpu(s->files->count); i++) {
        const FWCfgFile *file = &s->files->f[i];

        dmio_trace_fw_cfg(be16_to_cpu(file->select), be32_to_cpu(file->size),
                          file->name);
    }
}

static int dump_object(Object *obj, void *opaque)
{
    DeviceState *dev = (DeviceState *)object_dynamic_cast(obj, TYPE_DEVICE);

    if (dev && dev->realized) {
        report_pci_function(obj, true);
        report_fw_cfg_files(obj);
    }
    return 0;
}

void xen_dmio_trace_dump_names(void)
{
    RCU_READ_LOCK_GUARD();

    for (size_t i = 0; i < ARRAY_SIZE(spaces); i++) {
        flatview_for_each_range(address_space_to_flatview(spaces[i].as),
                                dump_range, &spaces[i]);
    }
    object_child_foreach_recursive(OBJECT(current_machine), dump_object, NULL);
}

void xen_dmio_trace_watch_names(void)
{
    static DeviceListener device_listener = {
        .realize = device_realized,
        .unrealize = device_unrealized,
    };

    for (size_t i = 0; i < ARRAY_SIZE(spaces); i++) {
        spaces[i].listener = (MemoryListener){
            .name = "dmio-trace",
            .region_add = region_added,
            .region_del = region_deleted,
        };
        memory_listener_register(&spaces[i].listener, spaces[i].as);
    }
    device_listener_register(&device_listener);
}
