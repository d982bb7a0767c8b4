/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What QEMU's ioreq server calls, under the BQL.  Each request finds the CPU's
 * caches cold, so the common case is inline, and reads one structure.
 */
#ifndef XEN_DMIO_SERVER_H
#define XEN_DMIO_SERVER_H

#include "compat.h"
#include "hw/pci/pci_host.h"
#include "trace/control.h"

#include "dmio/ioreq.h"
#include "dmio/ring.h"

struct XenIOState;

typedef void XenDmioHandler(struct XenIOState *state, ioreq_t *req);

typedef struct XenDmioServer {
    struct XenIOState *state;
    ioreq_t *slots;
    unsigned vcpus;
    /* Carries out a private copy of a request. */
    XenDmioHandler *handle;
    /* Serves and answers that vCPU's request, if it has one. */
    void (*poll)(struct XenIOState *state, int vcpu);
} XenDmioServer;

/* Devices behind bridges that have no number yet can share an address. */
typedef struct XenDmioPciSlot {
    PCIDevice *device; /* one of them, or NULL */
    bool shared;
} XenDmioPciSlot;

/* Private to the glue. */
typedef struct XenDmio {
    bool enabled;     /* the dmio property */
    bool has_work;    /* for after the reply */
    uint32_t poll_us; /* the dmio-poll-us property */
    enum dmio_path last_path;
    uint64_t requests[DMIO_PATH_BULK + 1];
    struct dmio_engine *engine;
    struct dmio_cache *cache;         /* set once; needs no BQL */
    XenDmioPciSlot *pci[PCI_BUS_MAX]; /* by bus, then by function */

    uint64_t cache_size; /* the dmio-cache-size property */
    uint64_t polled;
    XenDmioServer server;
} XenDmio;

extern XenDmio xen_dmio;

/* After the map cache is set up, and before any PCI device is. */
void xen_dmio_start(const XenDmioServer *server);

/* Serves what it can of a port or MMIO request; @stock gets the rest. */
void xen_dmio_access(ioreq_t *req, void (*stock)(ioreq_t *req));

/* xen_dmio_serve() for a write from the ring. */
void xen_dmio_serve_buffered(ioreq_t *req);

/* The slow paths of the functions below. */
bool xen_dmio_would_bypass_events(void);
void xen_dmio_serve_slow(ioreq_t *req, int vcpu);
void xen_dmio_config_slow(ioreq_t *req, XenDmioHandler *stock);
unsigned xen_dmio_drain_slow(buffered_iopage_t *ring);
void xen_dmio_replied_slow(void);

/* Whether dmio is on, and hides none of the trace events that are. */
static inline bool xen_dmio_may_serve(void)
{
    return xen_dmio.enabled && !(unlikely(trace_events_enabled_count) &&
                                 xen_dmio_would_bypass_events());
}

static inline void xen_dmio_count(enum dmio_path path)
{
    xen_dmio.last_path = path;
    xen_dmio.requests[path]++;
}

/* Checks and traces a request, around @handle, which is the server's. */
static inline void xen_dmio_serve(struct XenIOState *state, ioreq_t *req,
                                  int vcpu, XenDmioHandler *handle)
{
    if (unlikely(dmio_ioreq_flaw(req) || dmio_tracing())) {
        xen_dmio_serve_slow(req, vcpu);
    } else {
        handle(state, req);
    }
}

/* Does what need not keep the guest waiting.  Follows each xen_dmio_serve(). */
static inline void xen_dmio_replied(void)
{
    if (xen_dmio.has_work || xen_dmio.poll_us) {
        xen_dmio_replied_slow();
    }
}

/* Serves a PCI config request, or has @stock serve it. */
static inline void xen_dmio_config(ioreq_t *req, XenDmioHandler *stock)
{
    uint32_t sbdf = req->addr >> 32, reg = req->addr;
    uint32_t bus = sbdf / PCI_DEVFN_MAX;
    XenDmioPciSlot slot = { 0 };

    if (bus < PCI_BUS_MAX && xen_dmio.pci[bus]) {
        slot = xen_dmio.pci[bus][sbdf % PCI_DEVFN_MAX];
    }
    if (unlikely(slot.shared || req->data_is_ptr || !xen_dmio_may_serve())) {
        xen_dmio_config_slow(req, stock);
        return;
    }
    xen_dmio_count(DMIO_PATH_LOOP);
    if (!slot.device) {
        return;
    }
    if (req->dir == IOREQ_READ) {
        req->data = pci_host_config_read_common(
            slot.device, reg, PCI_CONFIG_SPACE_SIZE, req->size);
    } else {
        pci_host_config_write_common(slot.device, reg, PCI_CONFIG_SPACE_SIZE,
                                     req->data, req->size);
    }
}

/* Counts the slots freed in *@handled.  With dmio=off, returns false. */
static inline bool xen_dmio_drain(buffered_iopage_t *ring, unsigned *handled)
{
    if (!xen_dmio.enabled) {
        return false;
    }
    *handled = dmio_ring_empty(ring) ? 0 : xen_dmio_drain_slow(ring);
    return true;
}

#endif
