/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "stream.h"

/* How many in a row are a loop: plain requests; strings or invalidations. */
#define MIN_REPEATS 32
#define MIN_HEAVY_REPEATS 4

static void add_loose(void *opaque, const struct token *token)
{
    struct stream *stream = opaque;

    loops_add_loose(stream->loops, stream->outside, token);
}

static void observe_run(const struct stream *stream, const struct loop *loop,
                        const struct cycle *run)
{
    if (stream->observer->run) {
        stream->observer->run(stream->observer->opaque, loop, run);
    }
}

/* Returns NULL if the cycle had to go to the requests outside loops. */
static const struct loop *add_cycle(struct stream *stream,
                                    const struct cycle *cycle)
{
    const struct loop *loop =
        loops_add_cycle(stream->loops, stream->owner, cycle);

    if (loop) {
        observe_run(stream, loop, cycle);
        return loop;
    }
    for (unsigned i = 0; i < cycle->period; i++) {
        add_loose(stream, &cycle->steps[i]);
    }
    return NULL;
}

static void add_outer_cycle(void *opaque, const struct cycle *cycle)
{
    add_cycle(opaque, cycle);
}

static void pass_outwards(void *opaque, const struct token *token)
{
    struct stream *stream = opaque;

    cycle_finder_push(&stream->outer, token);
}

static void add_inner_cycle(void *opaque, const struct cycle *cycle)
{
    const struct loop *loop = add_cycle(opaque, cycle);

    if (loop) {
        pass_outwards(opaque, &(struct token){ .extent = cycle->extent,
                                               .symbol = loop->symbol });
    }
}

struct stream *stream_new(struct vcpu_id owner, struct loops *loops,
                          const struct observer *observer)
{
    struct stream *stream = g_new0(struct stream, 1);

    stream->owner = owner;
    stream->loops = loops;
    stream->observer = observer;
    stream->outside = loops_new_bodiless(loops, owner, LOOP_NONE);
    stream->silence = loops_new_bodiless(loops, owner, LOOP_SILENCE);
    stream->inner.sink =
        (struct cycle_sink){ pass_outwards, add_inner_cycle, stream };
    stream->outer.sink =
        (struct cycle_sink){ add_loose, add_outer_cycle, stream };
    return stream;
}

static struct cycle cycle_of_one(const struct token *token, uint64_t iterations)
{
    return (struct cycle){
        .steps = token,
        .period = 1,
        .iterations = iterations,
        .extent = token->extent,
    };
}

static void end_repeats(struct stream *stream)
{
    struct token *token = &stream->repeated;
    uint64_t heavy = stream->last_site->key.type == TRACE_INVALIDATE
                         ? token->cost.requests
                         : token->cost.strings;

    if (token->cost.requests >= MIN_REPEATS || heavy >= MIN_HEAVY_REPEATS) {
        struct cycle cycle = cycle_of_one(token, token->cost.requests);

        add_cycle(stream, &cycle);
        token->cost = (struct cost){ 0 };
    }
    cycle_finder_push(&stream->inner, token);
}

void stream_add_request(struct stream *stream, struct site *site,
                        struct token *token)
{
    token->symbol = site_symbol(site);
    token->extent.first = stream->requests++;
    token->extent.next = stream->requests;
    if (site == stream->last_site) {
        cost_add(&stream->repeated.cost, &token->cost);
        extent_extend(&stream->repeated.extent, &token->extent);
        return;
    }
    if (stream->last_site) {
        end_repeats(stream);
    }
    stream->last_site = site;
    stream->repeated = *token;
}

void stream_add_silence(struct stream *stream, uint64_t start_ns,
                        uint64_t end_ns)
{
    struct token token = {
        .cost.time_ns = end_ns - start_ns,
        .extent = { start_ns, end_ns, stream->requests, stream->requests },
        .symbol = site_symbol(stream->last_site),
    };
    struct cycle cycle = cycle_of_one(&token, 1);

    if (token.cost.time_ns) {
        loops_add_loose(stream->loops, stream->silence, &token);
        observe_run(stream, stream->silence, &cycle);
    }
}

void stream_finish(struct stream *stream)
{
    end_repeats(stream);
    cycle_finder_flush(&stream->inner);
    cycle_finder_flush(&stream->outer);
}
