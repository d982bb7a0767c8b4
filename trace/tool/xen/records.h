/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The format of Xen's trace records, and of the files that xentrace writes.
 *
 * A file is a series of windows, each of which holds records of one CPU.  A
 * record is a 32-bit header, an optional time stamp counter (TSC) and up to
 * seven words.  The numbers are repeated here because they must not depend on
 * the release of Xen whose headers are installed.
 */
#ifndef TRACE_XEN_RECORDS_H
#define TRACE_XEN_RECORDS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The name of the file in a folder from `dmio-trace record --xen`. */
#define XEN_RECORDS_FILE "xentrace"

/* This rises when one of dmio's own records changes its meaning. */
#define XEN_RECORDS_FORMAT 1

/* The comments list each event's words. */
enum xen_event {
    XEN_LOST = 0x1f001,   /* count, vCPU << 16 | domain, first TSC (2) */
    XEN_WINDOW = 0x1f003, /* CPU, bytes */

    /* dmio writes these two, in the windows of a CPU that does not exist. */
    XEN_DMIO_CLOCK = 0x1f801,  /* CLOCK_MONOTONIC (2), TSC's kHz, format */
    XEN_DMIO_SAMPLE = 0x1f802, /* owner, cycles, IP (2), CS base, bits */

    XEN_RUNSTATE = 0x21001,      /* owner; two states are part of the event */
    XEN_STILL_RUNNING = 0x21002, /* owner */

    XEN_ENTRY = 0x81001,
    XEN_EXIT = 0x81002,     /* reason, IP; before Xen 4.19 also on AMD */
    XEN_SVM_EXIT = 0x81003, /* reason, IP */

    XEN_CR_WRITE = 0x82009,   /* register, value */
    XEN_PORT_READ = 0x82016,  /* address, and data unless it is a string */
    XEN_MMIO_READ = 0x82017,  /* the same */
    XEN_PORT_WRITE = 0x82216, /* the same */
    XEN_MMIO_WRITE = 0x82217, /* the same */
};

/* In the HVM class, this flag makes addresses and values two words long. */
#define XEN_WIDE 0x100
/* This flag marks the exits of a guest's own guests. */
#define XEN_NESTED 0x400

enum xen_runstate {
    XEN_RUNNING,
    XEN_RUNNABLE,
    XEN_BLOCKED, /* halted */
    XEN_OFFLINE, /* waiting for the device model, paused, or down */
};

#define XEN_IDLE_DOMAIN 0x7fff
#define XEN_LOST_WORDS 4
#define XEN_MAX_WORDS 7
#define XEN_HAS_TSC 0x80000000U
#define XEN_WORDS_SHIFT 28
#define XEN_WINDOW_HEADER (XEN_WINDOW | 2 << XEN_WORDS_SHIFT)

struct xen_window_header {
    uint32_t header, cpu, bytes;
};

struct xen_record {
    uint32_t event;
    unsigned count; /* of words */
    const uint32_t *words;
    bool has_tsc;
    uint64_t tsc;
};

static inline uint64_t xen_join_words(const uint32_t *words)
{
    return words[0] | (uint64_t)words[1] << 32;
}

/* Returns the next record's start, or NULL if this one does not end by @end. */
static inline const uint32_t *xen_record_parse(const uint32_t *at,
                                               const uint32_t *end,
                                               struct xen_record *record)
{
    ptrdiff_t before_words;

    if (at == end) {
        return NULL;
    }
    record->event = *at & ((1U << XEN_WORDS_SHIFT) - 1);
    record->count = (*at >> XEN_WORDS_SHIFT) & XEN_MAX_WORDS;
    record->has_tsc = *at & XEN_HAS_TSC;
    before_words = record->has_tsc ? 3 : 1;
    if (end - at < before_words + (ptrdiff_t)record->count) {
        return NULL;
    }
    record->tsc = record->has_tsc ? xen_join_words(at + 1) : 0;
    record->words = at + before_words;
    return record->words + record->count;
}

/* Appends a record to an array of words.  A @tsc of 0 stands for none. */
static inline void xen_record_append(GArray *out, uint32_t event, uint64_t tsc,
                                     const uint32_t *words, unsigned count)
{
    const uint32_t start[] = {
        event | count << XEN_WORDS_SHIFT | (tsc ? XEN_HAS_TSC : 0),
        (uint32_t)tsc,
        tsc >> 32,
    };

    g_array_append_vals(out, start, tsc ? 3 : 1);
    g_array_append_vals(out, words, count);
}

static inline bool xen_is_hvm(const struct xen_record *record)
{
    return record->event >> 16 == XEN_ENTRY >> 16;
}

static inline bool xen_is_runstate(const struct xen_record *record)
{
    return (record->event & ~0x330U) == XEN_RUNSTATE && record->count;
}

static inline enum xen_runstate xen_old_state(const struct xen_record *record)
{
    return (record->event >> 8) & 3;
}

static inline enum xen_runstate xen_new_state(const struct xen_record *record)
{
    return (record->event >> 4) & 3;
}

static inline uint32_t xen_runstate_event(enum xen_runstate from,
                                          enum xen_runstate to)
{
    return XEN_RUNSTATE | from << 8 | to << 4;
}

/* An owner names a vCPU of a domain in one word, as the scheduler does. */
static inline uint32_t xen_owner(uint16_t domain, uint16_t vcpu)
{
    return (uint32_t)domain << 16 | vcpu;
}

static inline uint16_t xen_owner_domain(uint32_t owner)
{
    return owner >> 16;
}

/* The vCPU that was running when Xen wrote a record of type XEN_LOST. */
static inline uint32_t xen_lost_owner(const struct xen_record *record)
{
    return xen_owner(record->words[1], record->words[1] >> 16);
}

#endif
