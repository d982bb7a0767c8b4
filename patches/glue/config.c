/* SPDX-License-Identifier: GPL-2.0-or-later */
/* PCI config requests: the device from a table, and strings one by one. */
#include "qemu/osdep.h"
#include "hw/pci/pci_host.h"

#include "internal.h"

/* By the bus number at the time of realizing, which is what Xen was told. */
static GSList **devices[PCI_BUS_MAX];

static void device_realized(DeviceListener *listener, DeviceState *dev)
{
    PCIDevice *pci =
        (PCIDevice *)object_dynamic_cast(OBJECT(dev), TYPE_PCI_DEVICE);
    GSList ***bus;

    if (!pci) {
        return;
    }
    bus = &devices[pci_dev_bus_num(pci)];
    if (!*bus) {
        *bus = g_new0(GSList *, PCI_DEVFN_MAX);
    }
    (*bus)[pci->devfn] = g_slist_prepend((*bus)[pci->devfn], pci);
}

static void device_unrealized(DeviceListener *listener, DeviceState *dev)
{
    PCIDevice *pci =
        (PCIDevice *)object_dynamic_cast(OBJECT(dev), TYPE_PCI_DEVICE);

    for (int bus = 0; pci && bus < PCI_BUS_MAX; bus++) {
        if (devices[bus]) {
            devices[bus][pci->devfn] =
                g_slist_remove(devices[bus][pci->devfn], pci);
        }
    }
}

void xen_dmio_watch_pci(void)
{
    static DeviceListener listener = {
        .realize = device_realized,
        .unrealize = device_unrealized,
    };

    device_listener_register(&listener);
}

/* Devices behind bridges that have no number yet can share an address. */
static GSList *devices_at(uint32_t sbdf)
{
    uint32_t bus = sbdf / PCI_DEVFN_MAX;

    if (bus >= PCI_BUS_MAX || !devices[bus]) {
        return NULL;
    }
    return devices[bus][sbdf % PCI_DEVFN_MAX];
}

static void access_register(PCIDevice *pci, ioreq_t *req)
{
    uint32_t reg = req->addr;

    if (req->dir == IOREQ_READ) {
        req->data = pci_host_config_read_common(pci, reg, PCI_CONFIG_SPACE_SIZE,
                                                req->size);
    } else {
        pci_host_config_write_common(pci, reg, PCI_CONFIG_SPACE_SIZE, req->data,
                                     req->size);
    }
}

/* Xen turns "rep ins" at 0xcfc into one request, which QEMU dies of. */
static void access_string(const ioreq_t *req, XenDmioHandler *stock)
{
    int64_t stride = req->df ? -(int64_t)req->size : req->size;
    ioreq_t element = *req;

    element.count = 1;
    for (uint32_t i = 0; i < req->count; i++) {
        stock(xen_dmio.server.state, &element);
        element.data += stride;
    }
}

void xen_dmio_config(ioreq_t *req, XenDmioHandler *stock)
{
    GSList *found = devices_at(req->addr >> 32);
    enum dmio_path path = DMIO_PATH_FALLBACK;

    if (req->data_is_ptr) {
        access_string(req, stock);
    } else if (!xen_dmio_may_serve() || (found && found->next)) {
        ioreq_t single = *req;

        single.count = 1;
        stock(xen_dmio.server.state, &single);
        req->data = single.data;
    } else {
        if (found) {
            access_register(found->data, req);
        }
        path = DMIO_PATH_LOOP;
    }
    xen_dmio_count(path);
}
