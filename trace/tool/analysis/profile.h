/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All that the views know of a trace, gathered in one pass and bounded memory.
 */
#ifndef TRACE_PROFILE_H
#define TRACE_PROFILE_H

#include "edges.h"
#include "stream.h"

/* A domain that sends nothing for this long is silent. */
#define SILENCE_NS (NS_PER_SECOND / 4)
#define ANY (-1)

struct filter {
    uint64_t from_ns, to_ns; /* since the trace's first request */
    int32_t domain, vcpu;
    char **devices; /* any of these (see site_matches()), or NULL */
};

#define FILTER_NONE \
    ((struct filter){ .to_ns = UINT64_MAX, .domain = ANY, .vcpu = ANY })

struct profile {
    char *source; /* the trace's path, printable */
    struct trace_info info;
    bool is_filtered;

    /* From here on, only what passed the filter. */
    struct cost total; /* with silences */
    uint64_t start_ns, end_ns;
    unsigned vcpus; /* in all domains */
    /* The median gap between requests; unmeasured strings do not count.
     */
    uint64_t round_trip_ns;

    struct sites sites;
    struct loops loops;
    struct edges edges;
    /* Dearest first, and only those that cost something. */
    GPtrArray *ranked_sites;
    GPtrArray *ranked_loops; /* with LOOP_NONE */
};

/* Fails, with TRACE_ERROR_EMPTY, if no request passes the filter. */
struct profile *profile_read(const char *path, const struct filter *filter,
                             const struct observer *observer, GError **error);
void profile_free(struct profile *profile);

typedef struct profile Profile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

/*
 * Whether a site's latency is its service time.  Stock QEMU does not tell that
 * for all requests, so there it is the time to the next request.
 */
static inline bool profile_latency_is_service(const struct profile *profile)
{
    return profile->info.format == TRACE_CTF;
}

/* What ranks a cost: its time, or in an untimed trace its requests. */
static inline uint64_t profile_weight(const struct profile *profile,
                                      const struct cost *cost)
{
    return profile->info.timed ? cost->time_ns : cost->requests;
}

#endif
