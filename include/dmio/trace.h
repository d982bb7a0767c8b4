/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What dmio tells a tracer.
 *
 * The library links no tracer.  A provider is a module that is loaded on
 * request; until a session records, dmio_tracing() costs two loads and a
 * branch. Requests carry numbers only.  Names are sent when they change, and
 * all of them again ahead of the first request that follows the start of a
 * session.
 */
#ifndef DMIO_TRACE_H
#define DMIO_TRACE_H

#include <stdbool.h>
#include <stdint.h>

#include "api.h"

/* Traces store this.  It rises when a field changes its meaning or goes. */
#define DMIO_TRACE_FORMAT 1

/* Who served a request.  Traces store these values. */
enum dmio_path {
    DMIO_PATH_FALLBACK, /* the device model's own loop, for any part of it */
    DMIO_PATH_LOOP,     /* the engine, element by element */
    DMIO_PATH_BULK,     /* a device's bulk hook */
};

/* The map cache's slow paths.  Traces store these values. */
enum dmio_cache_event {
    DMIO_CACHE_MAP,
    DMIO_CACHE_EVICT,
    DMIO_CACHE_INVALIDATE, /* addr is 0, size the bytes that were dropped */
    DMIO_CACHE_ABSENT,     /* a lookup failed on a page that the guest lacks */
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
    uint8_t type;    /* Xen's IOREQ_TYPE_* */
    uint8_t size;
    uint8_t flags; /* DMIO_TRACE_* */
    uint8_t path;  /* enum dmio_path */
};

/* A device's claim to a range.  Later events override earlier ones. */
struct dmio_trace_region {
    uint64_t addr;
    uint64_t size;
    const char *name;
    const char *device; /* the owner's type, or "" */
    uint8_t type;       /* the IOREQ_TYPE_* whose addresses these are */
    bool present;       /* false when the claim ends */
};

/* The traced program. */
struct dmio_trace_source {
    const char *program; /* its name and version; must stay valid */
    uint16_t domid;
    uint16_t vcpus;
    /*
     * Reports every current name, with dmio_trace_region() and
     * dmio_trace_fw_cfg().  dmio_trace_request() calls it when a session has
     * started, so it runs under that caller's locks.  May be NULL.
     */
    void (*describe)(void);
};

/*
 * Loads a provider, for good; at most one call may succeed.  The tracer starts
 * its threads, and may take seconds to give up on a daemon that hangs.  Returns
 * NULL, or the reason for failure, valid until this thread next calls libdl.
 */
DMIO_API const char *dmio_trace_load(const char *path,
                                     const struct dmio_trace_source *source);

/* Lets events through to the loaded provider, or stops them (the default). */
DMIO_API void dmio_trace_enable(bool enable);

/* Private to dmio_tracing().  Never NULL. */
extern DMIO_API const int *dmio_trace_gate;

/* Whether a session is recording requests now. */
static inline bool dmio_tracing(void)
{
    const int *gate = __atomic_load_n(&dmio_trace_gate, __ATOMIC_RELAXED);

    return dmio_unlikely(__atomic_load_n(gate, __ATOMIC_RELAXED));
}

/* The trace points.  None blocks, and all are safe to call with tracing off. */
DMIO_API void dmio_trace_request(const struct dmio_trace_request *request);
DMIO_API void dmio_trace_cache(enum dmio_cache_event event, uint64_t addr,
                               uint64_t size);
DMIO_API void dmio_trace_region(const struct dmio_trace_region *region);
DMIO_API void dmio_trace_fw_cfg(uint16_t key, uint32_t size, const char *name);

#endif
