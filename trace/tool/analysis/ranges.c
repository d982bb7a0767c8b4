/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ranges.h"

/* Far more than a machine has; further ones stay unnamed. */
#define MAX_RANGES 4096

/* Ranges that overlap are equal. */
static int compare_ranges(const void *first, const void *second, void *unused)
{
    const struct range *a = first, *b = second;

    return (a->first > b->last) - (a->last < b->first);
}

GTree *ranges_new(void)
{
    return g_tree_new_full(compare_ranges, NULL, g_free, NULL);
}

void ranges_replace(GTree *ranges, const struct range *range)
{
    while (g_tree_remove(ranges, range)) {
    }
    if (range->name && g_tree_nnodes(ranges) < MAX_RANGES) {
        struct range *copy = g_memdup2(range, sizeof(*range));

        g_tree_insert(ranges, copy, copy);
    }
}

const struct range *ranges_find(GTree *ranges, uint64_t addr)
{
    return g_tree_lookup(ranges,
                         &(struct range){ .first = addr, .last = addr });
}
