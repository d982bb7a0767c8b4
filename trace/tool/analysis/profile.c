/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "profile.h"

#include <inttypes.h>

#include "namer.h"
#include "text.h"

#define MAX_DOMAINS 256
#define MAX_VCPUS 512
/* Smaller steps back are the jitter of two clock readings. */
#define NOTABLE_STEP_BACK_NS 1000000

struct domain {
    uint32_t id;
    struct namer *namer;
    GHashTable *streams; /* by vCPU */
    struct stream *last_stream;
    uint64_t clock_correction; /* the sum of the clock's steps back */
    /* A request's time is known only when the next one starts. */
    struct trace_request open;
    struct site *open_site;
};

struct builder {
    struct profile *profile;
    const struct filter *filter;
    const struct observer *observer;
    GPtrArray *domains;
    struct domain *last_domain;
    GPtrArray *streams;
    bool has_origin, is_too_wide;
    uint64_t origin_ns;
    uint64_t steps_back, first_step_back_ns;
    struct histogram round_trips;
};

static void free_domain(void *pointer)
{
    struct domain *domain = pointer;

    namer_free(domain->namer);
    g_hash_table_unref(domain->streams);
    g_free(domain);
}

/* NULL if the domain is filtered out, or is one too many. */
static struct domain *get_domain(struct builder *builder, uint32_t id)
{
    struct domain *domain = builder->last_domain;

    if (domain && domain->id == id) {
        return domain;
    }
    if (builder->filter->domain != ANY &&
        id != (uint32_t)builder->filter->domain) {
        return NULL;
    }
    for (guint i = 0; i < builder->domains->len; i++) {
        domain = builder->domains->pdata[i];
        if (domain->id == id) {
            return builder->last_domain = domain;
        }
    }
    if (builder->domains->len == MAX_DOMAINS) {
        builder->is_too_wide = true;
        return NULL;
    }
    domain = g_new0(struct domain, 1);
    domain->id = id;
    domain->namer = namer_new(&builder->profile->sites);
    domain->streams = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(builder->domains, domain);
    return builder->last_domain = domain;
}

static struct stream *get_stream(struct builder *builder, struct domain *domain,
                                 uint16_t vcpu)
{
    struct stream *stream = domain->last_stream;

    if (stream && stream->owner.vcpu == vcpu) {
        return stream;
    }
    stream = g_hash_table_lookup(domain->streams, GUINT_TO_POINTER(vcpu));
    if (!stream) {
        if (builder->streams->len == MAX_VCPUS) {
            builder->is_too_wide = true;
            return NULL;
        }
        stream = stream_new((struct vcpu_id){ domain->id, vcpu },
                            &builder->profile->loops, builder->observer);
        g_hash_table_insert(domain->streams, GUINT_TO_POINTER(vcpu), stream);
        g_ptr_array_add(builder->streams, stream);
    }
    return domain->last_stream = stream;
}

static bool is_selected(const struct filter *filter, struct site *site,
                        const struct trace_request *request)
{
    if (site->selection == SITE_UNTESTED) {
        site->selection = filter->devices ? SITE_FILTERED_OUT : SITE_SELECTED;
        for (char **word = filter->devices; word && *word; word++) {
            if (site_matches(site, *word)) {
                site->selection = SITE_SELECTED;
            }
        }
    }
    return site->selection == SITE_SELECTED &&
           request->start_ns >= filter->from_ns &&
           request->start_ns <= filter->to_ns &&
           (filter->vcpu == ANY || request->io.vcpu == filter->vcpu);
}

static void price(struct cost *cost, const struct trace_request *request,
                  uint64_t time_ns)
{
    const struct dmio_trace_request *io = &request->io;
    /* A port access without a buffer has one element, whatever it says. */
    uint64_t count = io->type == TRACE_MMIO || (io->flags & DMIO_TRACE_POINTER)
                         ? io->count
                         : 1;
    bool moves_data = io->type <= TRACE_PCI_CONFIG;

    cost->requests = 1;
    cost->time_ns = time_ns;
    cost->service_ns = MIN(io->service_ns, time_ns);
    cost->bytes = moves_data ? count * io->size : 0;
    cost->measured = request->measured;
    cost->strings = moves_data && count > 1;
    cost->slow_strings = cost->strings && io->path == DMIO_PATH_FALLBACK;
    cost->posted = (io->flags & DMIO_TRACE_BUFFERED) != 0;
    for (int i = 0; i < TRACE_MAX_COUNTERS; i++) {
        cost->counters[i] = request->counters[i];
    }
}

static void count_at_site(struct builder *builder, struct site *site,
                          const struct dmio_trace_request *io,
                          const struct cost *cost, bool has_successor)
{
    cost_add(&site->cost, cost);
    site->paths[MIN(io->path, DMIO_PATH_BULK)]++;
    site->misses += io->misses;
    if (profile_latency_is_service(builder->profile)) {
        histogram_add(&site->latency, io->service_ns);
    } else if (has_successor) {
        histogram_add(&site->latency, cost->time_ns);
    }
    if (has_successor && !cost->posted &&
        (cost->measured || (cost->bytes && !cost->strings))) {
        histogram_add(&builder->round_trips, cost->time_ns - cost->service_ns);
    }
}

/* @next_ns is when the domain's next request starts, or NULL at the end. */
static void close_request(struct builder *builder, struct domain *domain,
                          const uint64_t *next_ns)
{
    struct profile *profile = builder->profile;
    const struct trace_request *request = &domain->open;
    struct site *site = domain->open_site;
    uint64_t served_ns = request->start_ns + request->io.service_ns;
    bool is_silent =
        next_ns && subtract_or_zero(*next_ns, served_ns) >= SILENCE_NS;
    bool has_successor = next_ns && !is_silent;
    struct stream *stream;
    struct token token;

    if (!site || !is_selected(builder->filter, site, request)) {
        return;
    }
    stream = get_stream(builder, domain, request->io.vcpu);
    if (!stream) {
        return;
    }
    token.extent.start_ns = request->start_ns;
    token.extent.end_ns = has_successor ? *next_ns : served_ns;
    price(&token.cost, request, token.extent.end_ns - token.extent.start_ns);
    count_at_site(builder, site, &request->io, &token.cost, has_successor);
    if (stream->last_site) {
        edges_count(&profile->edges, stream->last_site, site);
    }
    stream_add_request(stream, site, &token);
    if (builder->observer->request) {
        builder->observer->request(builder->observer->opaque, stream->owner,
                                   site, request, &token);
    }
    if (is_silent) {
        token.extent.end_ns =
            CLAMP(builder->filter->to_ns, served_ns, *next_ns);
        stream_add_silence(stream, served_ns, token.extent.end_ns);
    }
    profile->start_ns = MIN(profile->start_ns, token.extent.start_ns);
    profile->end_ns = MAX(profile->end_ns, token.extent.end_ns);
}

/* Time since the trace's first request.  It never runs back within a domain. */
static uint64_t elapsed(struct builder *builder, struct domain *domain,
                        uint64_t clock_ns)
{
    uint64_t now = clock_ns + domain->clock_correction;
    uint64_t least = builder->origin_ns + domain->open.start_ns;

    if (now >= least) {
        return now - builder->origin_ns;
    }
    if (domain->open_site && least - now >= NOTABLE_STEP_BACK_NS) {
        domain->clock_correction += least - now;
        if (!builder->steps_back++) {
            builder->first_step_back_ns = domain->open.start_ns;
        }
    }
    return domain->open.start_ns;
}

static bool take_request(void *opaque, const struct trace_request *request)
{
    struct builder *builder = opaque;
    struct domain *domain = get_domain(builder, request->domain);
    uint64_t start_ns;

    if (!builder->has_origin) {
        builder->has_origin = true;
        builder->origin_ns = request->start_ns;
    }
    if (domain) {
        start_ns = elapsed(builder, domain, request->start_ns);
        close_request(builder, domain, &start_ns);
        domain->open = *request;
        domain->open.start_ns = start_ns;
        domain->open_site = namer_site(domain->namer, &request->io);
    }
    return !builder->is_too_wide;
}

static void take_name(void *opaque, const struct trace_name *name)
{
    struct domain *domain = get_domain(opaque, name->domain);

    if (domain) {
        namer_learn(domain->namer, name);
    }
}

static void take_progress(void *opaque, double fraction, uint64_t requests)
{
    const struct observer *observer = ((struct builder *)opaque)->observer;

    if (observer->progress) {
        observer->progress(observer->opaque, fraction, requests);
    }
}

static int compare_sites(const void *a, const void *b)
{
    return cost_compare(&(*(struct site *const *)a)->cost,
                        &(*(struct site *const *)b)->cost);
}

static int compare_loops(const void *a, const void *b)
{
    return cost_compare(&(*(struct loop *const *)a)->cost,
                        &(*(struct loop *const *)b)->cost);
}

static void rank(struct profile *profile)
{
    for (guint i = 0; i < profile->sites.all->len; i++) {
        struct site *site = profile->sites.all->pdata[i];

        if (site->cost.requests) {
            g_ptr_array_add(profile->ranked_sites, site);
        }
    }
    for (guint i = 0; i < profile->loops.all->len; i++) {
        struct loop *loop = profile->loops.all->pdata[i];

        if (loop->leaves->len) {
            g_ptr_array_add(profile->ranked_loops, loop);
            cost_add(&profile->total, &loop->cost);
        }
    }
    g_ptr_array_sort(profile->ranked_sites, compare_sites);
    g_ptr_array_sort(profile->ranked_loops, compare_loops);
}

#define warn(profile, ...) \
    g_ptr_array_add((profile)->info.warnings, g_strdup_printf(__VA_ARGS__))

static void add_warnings(const struct builder *builder)
{
    struct profile *profile = builder->profile;

    if (builder->steps_back) {
        warn(profile,
             "the clock steps back after %.3f s (%" PRIu64 " in all); such a "
             "step counts as no time. Are these several traces in one?",
             (double)builder->first_step_back_ns / NS_PER_SECOND,
             builder->steps_back);
    }
    if (profile->sites.overflow->cost.requests) {
        warn(profile,
             "there are more than %d ports; the later ones are counted as one",
             MAX_SITES);
    }
    if (profile->loops.refused_requests) {
        warn(profile,
             "there are too many different loops; %" PRIu64 " requests in the "
             "later ones count as outside loops (--from and --to narrow the "
             "trace)",
             profile->loops.refused_requests);
    }
}

static void make_printable(GPtrArray *texts)
{
    for (guint i = 0; i < texts->len; i++) {
        g_autofree char *raw = texts->pdata[i];

        texts->pdata[i] = printable(raw);
    }
}

static void finish(struct builder *builder)
{
    struct profile *profile = builder->profile;

    for (guint i = 0; i < builder->domains->len; i++) {
        close_request(builder, builder->domains->pdata[i], NULL);
    }
    for (guint i = 0; i < builder->streams->len; i++) {
        stream_finish(builder->streams->pdata[i]);
    }
    loops_finish(&profile->loops);
    rank(profile);
    profile->vcpus = builder->streams->len;
    profile->round_trip_ns = histogram_percentile(&builder->round_trips, 50);
    add_warnings(builder);
    make_printable(profile->info.warnings);
    make_printable(profile->info.counters);
}

static bool filters_time(const struct filter *filter)
{
    return filter->from_ns || filter->to_ns != UINT64_MAX;
}

static bool check(const struct builder *builder, GError **error)
{
    const struct profile *profile = builder->profile;
    const struct filter *filter = builder->filter;

    if (builder->is_too_wide) {
        g_set_error(error, TRACE_ERROR, TRACE_ERROR_UNREADABLE,
                    "the trace has more than %d domains or %d vCPUs; choose "
                    "some with --domain or --vcpu",
                    MAX_DOMAINS, MAX_VCPUS);
    } else if (!profile->info.timed && filters_time(filter)) {
        g_set_error_literal(error, TRACE_ERROR, TRACE_ERROR_UNREADABLE,
                            "--from and --to need timestamps, and this log has "
                            "none (run QEMU with -msg timestamp=on)");
    } else if (profile->info.format != TRACE_CTF &&
               (filter->domain != ANY || filter->vcpu != ANY)) {
        g_set_error_literal(error, TRACE_ERROR, TRACE_ERROR_UNREADABLE,
                            "stock QEMU's traces do not tell the domain or the "
                            "vCPU, so --domain and --vcpu cannot apply");
    } else if (!profile->total.requests) {
        g_set_error(error, TRACE_ERROR, TRACE_ERROR_EMPTY,
                    "none of the trace's %" PRIu64
                    " requests passes the filters",
                    profile->info.requests);
    } else {
        return true;
    }
    g_prefix_error(error, "%s: ", profile->source);
    return false;
}

static struct profile *profile_new(const char *path,
                                   const struct filter *filter)
{
    struct profile *profile = g_new0(struct profile, 1);

    profile->source = printable(path);
    profile->is_filtered = filters_time(filter) || filter->domain != ANY ||
                           filter->vcpu != ANY || filter->devices;
    profile->start_ns = UINT64_MAX;
    sites_init(&profile->sites);
    loops_init(&profile->loops, &profile->sites);
    edges_init(&profile->edges);
    profile->ranked_sites = g_ptr_array_new();
    profile->ranked_loops = g_ptr_array_new();
    return profile;
}

struct profile *profile_read(const char *path, const struct filter *filter,
                             const struct observer *observer, GError **error)
{
    g_autoptr(Profile) profile = profile_new(path, filter);
    g_autoptr(GPtrArray) domains = g_ptr_array_new_with_free_func(free_domain);
    g_autoptr(GPtrArray) streams = g_ptr_array_new_with_free_func(g_free);
    struct builder builder = {
        .profile = profile,
        .filter = filter,
        .observer = observer,
        .domains = domains,
        .streams = streams,
    };
    const struct trace_sink sink = {
        .request = take_request,
        .name = take_name,
        .progress = take_progress,
        .opaque = &builder,
    };

    if (!trace_read(path, &sink, &profile->info, error)) {
        return NULL;
    }
    finish(&builder);
    return check(&builder, error) ? g_steal_pointer(&profile) : NULL;
}

void profile_free(struct profile *profile)
{
    g_ptr_array_unref(profile->ranked_loops);
    g_ptr_array_unref(profile->ranked_sites);
    edges_clear(&profile->edges);
    loops_clear(&profile->loops);
    sites_clear(&profile->sites);
    trace_info_clear(&profile->info);
    g_free(profile->source);
    g_free(profile);
}
