/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checks each request, times it if traced, and offers it to the engine. */
#include "qemu/osdep.h"
#include "qemu/rcu.h"
#include "qemu/timer.h"
#include "trace/control.h"

#include "internal.h"
#include "answers/table.h"
#include "dmio/ring.h"

/* QEMU's trace events that the engine, or an answer by Xen, would bypass. */
static const char *const bypassed_patterns[] = {
    "cpu_ioreq_*",    "cpu_in",       "cpu_out",      "memory_region_ops_*",
    "fw_cfg_read",    "ide_data_*",   "ide_ioport_*", "ide_status_read",
    "ide_ctrl_write", "bmdma_*",      "serial_read",  "pckbd_kbd_read_status",
    "port92_read",    "pci_cfg_read",
};
static GPtrArray *bypassed_events;

void xen_dmio_start_requests(void)
{
    bypassed_events = g_ptr_array_new();
    for (size_t i = 0; i < ARRAY_SIZE(bypassed_patterns); i++) {
        TraceEventIter iter;
        TraceEvent *event;

        trace_event_iter_init_pattern(&iter, bypassed_patterns[i]);
        while ((event = trace_event_iter_next(&iter))) {
            g_ptr_array_add(bypassed_events, event);
        }
    }
}

static bool would_bypass_events(void)
{
    for (unsigned i = 0; i < bypassed_events->len; i++) {
        if (trace_event_get_state_dynamic(bypassed_events->pdata[i])) {
            return true;
        }
    }
    return false;
}

bool xen_dmio_may_serve(void)
{
    return xen_dmio.enabled &&
           !(unlikely(trace_events_enabled_count) && would_bypass_events());
}

static void count_path(enum dmio_path path)
{
    xen_dmio.last_path = path;
    xen_dmio.paths[path]++;
}

void xen_dmio_access(ioreq_t *req, void (*stock)(ioreq_t *req))
{
    enum dmio_path path = DMIO_PATH_FALLBACK;
    uint64_t addr = req->addr, data = req->data;
    uint32_t count = req->count;
    /* A display adapter takes even one wide element byte by byte. */
    bool many_marks =
        count > 1 || (req->type == IOREQ_TYPE_COPY && req->size > 1);

    if (xen_dmio_may_serve()) {
        rcu_read_lock();
        if (many_marks) {
            xen_dmio_dirty_begin();
        }
        path = dmio_serve(xen_dmio.engine, req);
        if (many_marks) {
            xen_dmio_dirty_end();
        }
        rcu_read_unlock();
    }
    if (path == DMIO_PATH_FALLBACK) {
        stock(req);
    }
    /* The engine has changed the request, which the caller has yet to trace. */
    req->addr = addr;
    req->count = count;
    req->data = req->data_is_ptr ? data : req->data;
    count_path(path);
}

/* Xen turns "rep ins" at 0xcfc into one request, on which @stock aborts. */
void xen_dmio_config(ioreq_t *req, XenDmioHandler *stock)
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
    count_path(DMIO_PATH_FALLBACK);
}

static __attribute__((cold)) void refuse(ioreq_t *req, enum dmio_flaw flaw)
{
    static XenDmioWarning warnings[DMIO_FLAW_COUNT + 1];
    const struct {
        const char *name;
        uint32_t value;
    } fields[] = {
        [DMIO_FLAW_TYPE] = { "type", req->type },
        [DMIO_FLAW_SIZE] = { "size", req->size },
        [DMIO_FLAW_COUNT] = { "count", req->count },
    };

    xen_dmio_warn(&warnings[flaw],
                  "ignored a request for 0x%" PRIx64 " with bad %s %" PRIu32,
                  req->addr, fields[flaw].name, fields[flaw].value);
    if (req->dir == IOREQ_READ && !req->data_is_ptr) {
        req->data = UINT64_MAX;
    }
}

static inline void check_and_handle(ioreq_t *req)
{
    enum dmio_flaw flaw = dmio_ioreq_flaw(req);
    bool nested = xen_dmio.serving;

    if (unlikely(flaw)) {
        refuse(req, flaw);
        return;
    }
    xen_dmio.serving = true;
    xen_dmio.server.handle(xen_dmio.server.state, req);
    if (!nested) {
        xen_dmio_pio_finish();
    }
    xen_dmio.serving = nested;
}

static uint64_t misses_so_far(void)
{
    return dmio_engine_misses(xen_dmio.engine) + xen_dmio_thread_misses();
}

static __attribute__((noinline)) void handle_traced(ioreq_t *req, int vcpu,
                                                    uint8_t flags)
{
    uint64_t misses = misses_so_far();
    int64_t start = get_clock(), elapsed;

    xen_dmio.last_path = DMIO_PATH_FALLBACK;
    check_and_handle(req);
    elapsed = get_clock() - start;

    flags |= req->dir == IOREQ_READ ? DMIO_TRACE_READ : 0;
    flags |= req->df ? DMIO_TRACE_BACKWARDS : 0;
    flags |= req->data_is_ptr ? DMIO_TRACE_POINTER : 0;
    if (xen_dmio_table.page) {
        dmio_trace_xen(xen_dmio_table.page->answered,
                       xen_dmio_table.page->posted);
    }
    dmio_trace_request(&(struct dmio_trace_request){
        .addr = req->addr,
        .data = req->data,
        .count = req->count,
        .service_ns = MIN(elapsed, UINT32_MAX),
        .vcpu = vcpu,
        .misses = MIN(misses_so_far() - misses, UINT16_MAX),
        .type = req->type,
        .size = MIN(req->size, UINT8_MAX),
        .flags = flags,
        .path = xen_dmio.last_path,
    });
}

static inline void handle(ioreq_t *req, int vcpu, uint8_t flags)
{
    if (dmio_tracing()) {
        handle_traced(req, vcpu, flags);
    } else {
        check_and_handle(req);
    }
}

bool xen_dmio_serve(ioreq_t *req, int vcpu)
{
    bool hold = xen_dmio_hold(req, vcpu);

    xen_dmio_poll_arrived(!hold);
    if (hold) {
        return false;
    }
    xen_dmio.requests++;
    handle(req, vcpu, 0);
    return true;
}

void xen_dmio_serve_buffered(ioreq_t *req)
{
    xen_dmio.posted++;
    xen_dmio_table.applied += req->type == IOREQ_TYPE_PIO;
    /* The ring does not say which vCPU wrote. */
    handle(req, 0, DMIO_TRACE_BUFFERED);
}

/*
 * In QEMU's log, only a request's address tells a posted write from a round
 * trip.  On the stack the two could meet, since the ring has several callers.
 */
static void serve_from_ring(void *opaque, ioreq_t *req)
{
    static ioreq_t logged;

    if (unlikely(trace_events_enabled_count) && !xen_dmio.serving) {
        logged = *req;
        req = &logged;
    }
    xen_dmio_serve_buffered(req);
}

unsigned xen_dmio_drain_slow(buffered_iopage_t *ring)
{
    unsigned handled;

    xen_dmio_dirty_begin();
    handled = dmio_ring_drain(ring, serve_from_ring, NULL);
    xen_dmio_dirty_end();
    return handled;
}

bool xen_dmio_drain(buffered_iopage_t *ring, unsigned *handled)
{
    if (!xen_dmio.enabled) {
        return false;
    }
    *handled = dmio_ring_empty(ring) ? 0 : xen_dmio_drain_slow(ring);
    return true;
}
