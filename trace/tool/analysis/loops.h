/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The loops of a trace.  A loop is a body of steps that one vCPU repeats; each
 * time that the guest enters it is a run.  A step is a site or an inner loop.
 * A request is charged to the innermost loop around it, and to no other.
 */
#ifndef TRACE_LOOPS_H
#define TRACE_LOOPS_H

#include "cycles.h"
#include "sites.h"

#define LONGEST_RUNS 3

enum loop_kind {
    LOOP_TRANSFER,
    LOOP_FILL,
    LOOP_POLLING,
    LOOP_WRITES,
    LOOP_CYCLE,
    LOOP_PCI_SCAN,
    LOOP_INVALIDATIONS,
    /* Each vCPU has one of these two.  They have no body and no subject. */
    LOOP_SILENCE, /* each is charged to the site before it */
    LOOP_NONE,    /* the requests outside loops */
};

struct vcpu_id {
    uint32_t domain;
    uint16_t vcpu;
};

struct run {
    struct extent extent;
    uint64_t iterations, requests, time_ns;
    const struct site *after; /* for a silence */
};

/* What one site cost within one loop. */
struct leaf {
    const struct site *site;
    struct cost cost;
};

struct loop {
    /* These identify it. */
    struct vcpu_id owner;
    bool has_strings;
    unsigned period;
    uint16_t *body; /* symbols; see loops_step_site() */

    uint16_t symbol;
    enum loop_kind kind;
    const struct site *subject; /* what it is named after */
    char *title;

    struct cost cost;
    GArray *leaves;
    GHashTable *leaf_numbers; /* site -> index + 1, if there is no body */
    uint64_t start_ns, iterations, runs;
    struct run current;
    struct run longest[LONGEST_RUNS]; /* unused ones have no iterations */
};

struct loops {
    const struct sites *sites;
    GPtrArray *all; /* by symbol */
    GHashTable *by_body;
    size_t steps, loose_leaves;
    uint64_t refused_requests; /* in loops for which there was no room */
};

void loops_init(struct loops *loops, const struct sites *sites);
void loops_clear(struct loops *loops);

/* Returns the loop, or NULL if there is no room: nothing is charged then. */
struct loop *loops_add_cycle(struct loops *loops, struct vcpu_id owner,
                             const struct cycle *cycle);

/* For LOOP_SILENCE and LOOP_NONE. */
struct loop *loops_new_bodiless(struct loops *loops, struct vcpu_id owner,
                                enum loop_kind kind);
void loops_add_loose(struct loops *loops, struct loop *bodiless,
                     const struct token *token);

/* Closes the last runs, and ranks each loop's leaves. */
void loops_finish(struct loops *loops);

static inline uint16_t site_symbol(const struct site *site)
{
    return site->index + 1;
}

/* A symbol is one of these; the other is NULL. */
const struct site *loops_step_site(const struct loops *loops, uint16_t symbol);
const struct loop *loops_step_loop(const struct loops *loops, uint16_t symbol);

#endif
