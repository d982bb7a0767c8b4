/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table of PCI devices, and the config requests that it does not serve. */
#include "qemu/osdep.h"

#include "internal.h"

/* Each device's address when it was realized, which is what Xen was told. */
static GHashTable *addresses;

static void update_table(unsigned bdf)
{
    XenDmioPciSlot **bus = &xen_dmio.pci[PCI_BUS_NUM(bdf)];
    XenDmioPciSlot slot = { 0 };
    GHashTableIter iter;
    void *pci, *address;

    g_hash_table_iter_init(&iter, addresses);
    while (g_hash_table_iter_next(&iter, &pci, &address)) {
        if (GPOINTER_TO_UINT(address) == bdf) {
            slot.shared = slot.device;
            slot.device = pci;
        }
    }
    if (!*bus) {
        *bus = g_new0(XenDmioPciSlot, PCI_DEVFN_MAX);
    }
    (*bus)[bdf % PCI_DEVFN_MAX] = slot;
}

static void device_realized(DeviceListener *listener, DeviceState *dev)
{
    if (object_dynamic_cast(OBJECT(dev), TYPE_PCI_DEVICE)) {
        unsigned bdf = pci_get_bdf(PCI_DEVICE(dev));

        g_hash_table_insert(addresses, dev, GUINT_TO_POINTER(bdf));
        update_table(bdf);
    }
}

static void device_unrealized(DeviceListener *listener, DeviceState *dev)
{
    void *address;

    if (g_hash_table_lookup_extended(addresses, dev, NULL, &address)) {
        g_hash_table_remove(addresses, dev);
        update_table(GPOINTER_TO_UINT(address));
    }
}

void xen_dmio_watch_pci(void)
{
    static DeviceListener listener = {
        .realize = device_realized,
        .unrealize = device_unrealized,
    };

    addresses = g_hash_table_new(NULL, NULL);
    device_listener_register(&listener);
}

/* Xen turns "rep ins" at 0xcfc into one request, which @stock would die of. */
void xen_dmio_config_slow(ioreq_t *req, XenDmioHandler *stock)
{
    int64_t stride = req->df ? -(int64_t)req->size : req->size;
    ioreq_t element = *req;

    element.count = 1;
    if (req->data_is_ptr) {
        for (uint32_t i = 0; i < req->count; i++) {
            stock(xen_dmio.server.state, &element);
            element.data += stride;
        }
    } else {
        stock(xen_dmio.server.state, &element);
        req->data = element.data;
    }
    xen_dmio_count(DMIO_PATH_FALLBACK);
}
