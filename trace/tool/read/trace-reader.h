/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads a trace of ioreqs, whatever wrote it, and hands it to a sink.
 *
 * A path is a folder that holds LTTng traces of dmio, or a file (compressed or
 * not; "-" is standard input) from stock QEMU's log or simple backend.  Memory
 * use does not depend on the trace's length.
 */
#ifndef TRACE_READER_H
#define TRACE_READER_H

#include <glib.h>

#include "dmio/trace.h"

#define NS_PER_SECOND UINT64_C(1000000000)
#define TRACE_MAX_COUNTERS 6

/* The values of Xen's IOREQ_TYPE_*.  A trace may hold others. */
enum trace_type {
    TRACE_PIO = 0,
    TRACE_MMIO = 1,
    TRACE_PCI_CONFIG = 2,
    TRACE_TIME_OFFSET = 7,
    TRACE_INVALIDATE = 8,
};

struct trace_request {
    /* io.vcpu, io.path and io.misses are 0 unless the format is TRACE_CTF. */
    struct dmio_trace_request io;
    uint64_t start_ns; /* on the trace's own clock; 0 in an untimed log */
    uint32_t domain;
    bool measured; /* io.service_ns and a read's io.data are known */
    /* What each of trace_info.counters rose by since the request before. */
    uint64_t counters[TRACE_MAX_COUNTERS];
};

enum trace_name_kind {
    TRACE_NAME_REGION,
    TRACE_NAME_FW_CFG, /* addr is the item's key */
    TRACE_NAME_RESET,  /* forget the domain's names: a full set follows */
};

/* From now on, requests of this type in this range have a name. */
struct trace_name {
    enum trace_name_kind kind;
    uint32_t domain;
    uint8_t type;
    uint64_t addr, size;
    /* Both are untrusted text. */
    const char *name;   /* NULL: the range has gone */
    const char *device; /* the owner's type, or "" */
};

enum trace_format {
    TRACE_LOG,
    TRACE_SIMPLE,
    TRACE_CTF,
};

/* format, timed and counters are settled before the sink's first request. */
struct trace_info {
    enum trace_format format;
    bool timed;
    GPtrArray *counters; /* their names */
    uint64_t requests;
    uint64_t lost_events;
    bool damaged; /* some of the input could not be read */
    /* What the user must be told: losses and damage, with their places. */
    GPtrArray *warnings;
};

struct trace_sink {
    /* Returns false to stop reading, which is no error. */
    bool (*request)(void *opaque, const struct trace_request *request);
    /* Optional. */
    void (*name)(void *opaque, const struct trace_name *name);
    /* Optional; called now and then.  fraction is negative if unknown. */
    void (*progress)(void *opaque, double fraction, uint64_t requests);
    void *opaque;
};

#define TRACE_ERROR trace_error_quark()
GQuark trace_error_quark(void);

enum trace_error {
    TRACE_ERROR_UNREADABLE,
    TRACE_ERROR_EMPTY, /* readable, but holds no request */
};

/*
 * Succeeds if at least one request was read.  Either way it fills in @info,
 * which the caller must clear.
 */
bool trace_read(const char *path, const struct trace_sink *sink,
                struct trace_info *info, GError **error);

void trace_info_clear(struct trace_info *info);

#endif
