/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Named address ranges that do not overlap. */
#ifndef TRACE_RANGES_H
#define TRACE_RANGES_H

#include <glib.h>
#include <stdint.h>

struct range {
    uint64_t first, last;
    const char *name;
    const char *device; /* or NULL */
};

GTree *ranges_new(void);

/* Drops each range that overlaps this one, then adds it if it has a name. */
void ranges_replace(GTree *ranges, const struct range *range);

const struct range *ranges_find(GTree *ranges, uint64_t addr);

#endif
