/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the loops in one vCPU's requests, from the inside out:
 *
 *   1. Requests in a row to one site become one token, whatever their number,
 *      so that a wait of varying length does not hide a cycle.  Enough of them
 *      are a loop of their own.
 *   2. A cycle finder turns repeated sequences of those tokens into loops.
 *   3. A second one sees each such loop as one token, and finds outer loops.
 */
#ifndef TRACE_STREAM_H
#define TRACE_STREAM_H

#include "loops.h"

/* Sees the trace as it is analysed.  Any member may be NULL. */
struct observer {
    void (*request)(void *opaque, struct vcpu_id owner, const struct site *site,
                    const struct trace_request *request,
                    const struct token *token);
    /* Each unbroken stretch of a loop, once it has ended. */
    void (*run)(void *opaque, const struct loop *loop, const struct cycle *run);
    void (*progress)(void *opaque, double fraction, uint64_t requests);
    void *opaque;
};

struct stream {
    struct vcpu_id owner;
    struct loops *loops;
    const struct observer *observer;
    struct loop *outside, *silence;
    uint64_t requests;
    struct site *last_site;
    struct token repeated; /* the requests in a row to last_site */
    struct cycle_finder inner, outer;
};

struct stream *stream_new(struct vcpu_id owner, struct loops *loops,
                          const struct observer *observer);

/* Takes a token for one request, and fills in its symbol and its number. */
void stream_add_request(struct stream *stream, struct site *site,
                        struct token *token);

/* A silence after the last request.  It ends no loop. */
void stream_add_silence(struct stream *stream, uint64_t start_ns,
                        uint64_t end_ns);

void stream_finish(struct stream *stream);

#endif
