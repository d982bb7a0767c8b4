/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What dmio tells a tracer.
 *
 * The library links no tracer.  A provider is a module that is loaded on
 * request and fills in a struct dmio_tracer; until then each trace point costs
 * one load and one branch.
 */
#ifndef DMIO_TRACE_H
#define DMIO_TRACE_H

#include <stdbool.h>
#include <stdint.h>

/* Who served a request.  Traces store these values. */
enum dmio_path {
    DMIO_PATH_FALLBACK, /* the device model's own loop, for any part of it */
    DMIO_PATH_LOOP, /* the engine, element by element */
    DMIO_PATH_BULK, /* a device's bulk hook */
};

/* The map cache's slow paths.  Traces store these values. */
enum dmio_cache_event {
    DMIO_CACHE_MAP,
    DMIO_CACHE_EVICT,
    DMIO_CACHE_INVALIDATE, /* addr is 0, size the bytes that were dropped */
    DMIO_CACHE_ABSENT, /* a lookup failed on a page that the guest lacks */
};

#define DMIO_TRACE_READ 0x1
#define DMIO_TRACE_BACKWARDS 0x2
#define DMIO_TRACE_POINTER 0x4
#define DMIO_TRACE_BUFFERED 0x8

/* One finished request. */
struct dmio_trace_request {
    uint64_t addr;
    uint64_t data; /* the value written or read, or the buffer's address */
    uint32_t count;
    uint32_t service_ns;
    uint16_t vcpu;
    uint16_t misses; /* of the map cache, while the request was served */
    uint8_t type; /* Xen's IOREQ_TYPE_* */
    uint8_t size;
    uint8_t flags; /* DMIO_TRACE_* */
    uint8_t path; /* enum dmio_path */
};

/* Whether a session is recording requests now. */
bool dmio_tracing(void);

void dmio_trace_request(const struct dmio_trace_request *request);
void dmio_trace_cache(enum dmio_cache_event event, uint64_t addr,
                      uint64_t size);

#endif
