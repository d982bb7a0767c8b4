/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How often one site came right after another, on the same vCPU. */
#ifndef TRACE_EDGES_H
#define TRACE_EDGES_H

#include "sites.h"

struct edge {
    const struct site *from, *to;
    uint64_t count;
};

struct edges {
    GHashTable *all;
    uint64_t refused; /* steps along edges for which there was no room */
};

void edges_init(struct edges *edges);
void edges_clear(struct edges *edges);
void edges_count(struct edges *edges, struct site *from, const struct site *to);

/* A new array of all edges, the busiest first. */
GPtrArray *edges_rank(const struct edges *edges);

#endif
