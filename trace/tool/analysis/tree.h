/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A profile as a tree of domain, vCPU, loop and port. */
#ifndef TRACE_TREE_H
#define TRACE_TREE_H

#include "profile.h"

enum tree_level {
    TREE_DOMAIN,
    TREE_VCPU,
    TREE_LOOP,
    TREE_PORT,
    TREE_LEVELS,
};

struct tree_node {
    enum tree_level level;
    char *name;
    struct cost cost;
    const struct tree_node *parent; /* NULL for a domain */
    GPtrArray *children;
};

/* All nodes, each ahead of its children, and the dearest child first. */
GPtrArray *tree_build(const struct profile *profile);

#endif
