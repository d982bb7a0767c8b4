/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "histogram.h"

static uint64_t bucket_middle(unsigned bucket)
{
    unsigned shift = MAX(bucket >> HISTOGRAM_BITS, 1) - 1;
    uint64_t least = (uint64_t)(bucket - (shift << HISTOGRAM_BITS)) << shift;

    return least + (UINT64_C(1) << shift) / 2;
}

uint64_t histogram_percentile(const struct histogram *histogram,
                              unsigned percent)
{
    uint64_t rank = (histogram->samples * percent + 99) / 100;
    uint64_t seen = histogram->buckets[0];
    unsigned bucket = 0;

    while (seen < rank) {
        seen += histogram->buckets[++bucket];
    }
    return bucket_middle(bucket);
}
