/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Percentiles of durations of up to 4.29 s, to within 3%, in fixed memory. */
#ifndef TRACE_HISTOGRAM_H
#define TRACE_HISTOGRAM_H

#include <glib.h>
#include <stdint.h>

/* Each power of two has 1 << HISTOGRAM_BITS buckets. */
#define HISTOGRAM_BITS 4
#define HISTOGRAM_BUCKETS ((33 - HISTOGRAM_BITS) << HISTOGRAM_BITS)

struct histogram {
    uint64_t samples;
    uint64_t buckets[HISTOGRAM_BUCKETS];
};

static inline void histogram_add(struct histogram *histogram, uint64_t ns)
{
    uint32_t value = MIN(ns, UINT32_MAX);
    unsigned shift =
        31 - HISTOGRAM_BITS - __builtin_clz(value | 1U << HISTOGRAM_BITS);

    histogram->buckets[(shift << HISTOGRAM_BITS) + (value >> shift)]++;
    histogram->samples++;
}

/* 0 if there is no sample. */
uint64_t histogram_percentile(const struct histogram *histogram,
                              unsigned percent);

#endif
