/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Pairs the loops, or the sites, of two profiles. */
#ifndef TRACE_COMPARE_H
#define TRACE_COMPARE_H

#include "profile.h"

struct change {
    char *name;
    struct cost costs[2];
};

struct comparison {
    const struct profile *profiles[2];
    bool timed; /* both are */
    /* Of struct change, the greatest first; equal costs are left out. */
    GPtrArray *loops, *sites;
};

void comparison_init(struct comparison *comparison, const struct profile *a,
                     const struct profile *b);
void comparison_clear(struct comparison *comparison);

#endif
