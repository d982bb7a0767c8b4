/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "json.h"

#include <json-glib/json-glib.h>

#include "advice.h"
#include "classify.h"
#include "views.h"
#include "json-members.h"

/* Each takes a kilobyte while the document is built. */
#define MAX_LISTED_EDGES 10000U

static void set_number(JsonObject *object, const char *name, uint64_t value)
{
    json_object_set_int_member(object, name, MIN(value, INT64_MAX));
}

/* What the trace does not tell is null, never 0. */
static void set_if(bool is_known, JsonObject *object, const char *name,
                   uint64_t value)
{
    if (is_known) {
        set_number(object, name, value);
    } else {
        json_object_set_null_member(object, name);
    }
}

static JsonObject *add_object(JsonArray *array)
{
    JsonObject *object = json_object_new();

    json_array_add_object_element(array, object);
    return object;
}

static void set_cost(JsonObject *object, const struct profile *profile,
                     const struct cost *cost)
{
    const GPtrArray *names = profile->info.counters;

    set_number(object, "requests", cost->requests);
    set_number(object, "bytes", cost->bytes);
    set_if(profile->info.timed, object, "time_ns", cost->time_ns);
    set_if(cost_is_measured(cost), object, "service_ns", cost->service_ns);
    if (names->len) {
        JsonObject *counters = set_object(object, "counters");

        for (guint i = 0; i < names->len; i++) {
            set_number(counters, names->pdata[i], cost->counters[i]);
        }
    }
}

static void set_summary(JsonObject *object, const struct profile *profile)
{
    const struct trace_info *info = &profile->info;
    JsonArray *warnings;

    json_object_set_string_member(object, "path", profile->source);
    json_object_set_string_member(object, "backend",
                                  trace_format_name(info->format));
    set_cost(object, profile, &profile->total);
    set_number(object, "unfiltered_requests", info->requests);
    set_if(info->timed, object, "start_ns", profile->start_ns);
    set_if(info->timed, object, "end_ns", profile->end_ns);
    set_if(info->timed, object, "round_trip_ns", profile->round_trip_ns);
    set_number(object, "lost_events", info->lost_events);
    json_object_set_boolean_member(object, "damaged", info->damaged);
    warnings = set_array(object, "warnings");
    for (guint i = 0; i < info->warnings->len; i++) {
        json_array_add_string_element(warnings, info->warnings->pdata[i]);
    }
}

static const char *device_of(const struct site *site)
{
    return site->key.device ? site->key.device : site->family;
}

static void set_site(JsonObject *object, const struct profile *profile,
                     const struct site *site)
{
    bool has_latency = profile->info.timed && site->latency.samples;

    set_number(object, "id", site->index);
    json_object_set_string_member(object, "access", site->address);
    json_object_set_string_member(object, "name", site->key.name);
    json_object_set_string_member(object, "device", device_of(site));
    set_cost(object, profile, &site->cost);
    set_if(has_latency, object, "p50_ns",
           histogram_percentile(&site->latency, 50));
    set_if(has_latency, object, "p99_ns",
           histogram_percentile(&site->latency, 99));
    if (profile->info.format == TRACE_CTF) {
        JsonObject *paths = set_object(object, "paths");

        set_number(paths, "bulk", site->paths[DMIO_PATH_BULK]);
        set_number(paths, "loop", site->paths[DMIO_PATH_LOOP]);
        set_number(paths, "fallback", site->paths[DMIO_PATH_FALLBACK]);
        set_number(object, "misses", site->misses);
    }
}

static void set_runs(JsonObject *object, bool timed, const struct loop *loop)
{
    JsonArray *longest;

    set_if(timed, object, "start_ns", loop->start_ns);
    set_number(object, "iterations", loop->iterations);
    set_number(object, "runs", loop->runs);
    longest = set_array(object, "longest_runs");
    for (int i = 0; i < LONGEST_RUNS && loop->longest[i].iterations; i++) {
        const struct run *run = &loop->longest[i];
        JsonObject *entry = add_object(longest);

        set_if(timed, entry, "start_ns", run->extent.start_ns);
        set_if(timed, entry, "end_ns", run->extent.end_ns);
        set_if(timed, entry, "time_ns", run->time_ns);
        set_number(entry, "iterations", run->iterations);
        if (run->after) {
            set_number(entry, "after", run->after->index);
        }
    }
}

static void set_loop(JsonObject *object, const struct profile *profile,
                     const struct loop *loop)
{
    bool knows_owner = profile->info.format == TRACE_CTF;
    JsonArray *ports;

    set_number(object, "id", loop->symbol);
    json_object_set_string_member(object, "kind", loop_kind_name(loop->kind));
    json_object_set_string_member(object, "title", loop->title);
    set_if(knows_owner, object, "domain", loop->owner.domain);
    set_if(knows_owner, object, "vcpu", loop->owner.vcpu);
    set_cost(object, profile, &loop->cost);
    if (loop->kind != LOOP_NONE) {
        set_runs(object, profile->info.timed, loop);
    }
    if (loop->period) {
        g_autofree char *body = loop_describe_body(&profile->loops, loop);
        struct advice advice = advise(profile, loop);

        json_object_set_string_member(object, "device",
                                      device_of(loop->subject));
        json_object_set_string_member(object, "body", body);

        set_if(profile->info.timed, object, "saving_ns", advice.saving_ns);
        json_object_set_string_member(object, "remedy",
                                      remedy_texts[advice.remedy].id);
    }
    ports = set_array(object, "ports");
    for (guint i = 0; i < loop->leaves->len; i++) {
        const struct leaf *leaf = &g_array_index(loop->leaves, struct leaf, i);
        JsonObject *port = add_object(ports);

        set_number(port, "id", leaf->site->index);
        set_cost(port, profile, &leaf->cost);
    }
}

static void add_remedies(JsonArray *array, const struct profile *profile)
{
    struct prospect prospects[REMEDIES];
    unsigned count = list_prospects(profile, prospects);

    for (unsigned i = 0; i < count; i++) {
        const struct remedy_text *text = &remedy_texts[prospects[i].remedy];
        JsonObject *object = add_object(array);

        json_object_set_string_member(object, "id", text->id);
        json_object_set_string_member(object, "name", text->name);
        json_object_set_string_member(object, "how", text->how);
        set_number(object, "requests", prospects[i].requests);
        set_if(profile->info.timed, object, "saving_ns",
               prospects[i].saving_ns);
    }
}

static void set_edges(JsonObject *root, const struct profile *profile)
{
    g_autoptr(GPtrArray) edges = edges_rank(&profile->edges);
    JsonArray *array = set_array(root, "steps");
    uint64_t unlisted = profile->edges.refused;

    for (guint i = MAX_LISTED_EDGES; i < edges->len; i++) {
        unlisted += ((const struct edge *)edges->pdata[i])->count;
    }
    for (guint i = 0; i < MIN(edges->len, MAX_LISTED_EDGES); i++) {
        const struct edge *edge = edges->pdata[i];
        JsonObject *object = add_object(array);

        set_number(object, "from", edge->from->index);
        set_number(object, "to", edge->to->index);
        set_number(object, "count", edge->count);
    }
    set_number(root, "unlisted_steps", unlisted);
}

static JsonObject *new_document(void)
{
    JsonObject *root = json_object_new();

    set_number(root, "format", JSON_FORMAT);
    return root;
}

static char *finish_document(JsonObject *root)
{
    g_autoptr(JsonNode) node = json_node_new(JSON_NODE_OBJECT);

    json_node_take_object(node, root);
    return json_to_string(node, TRUE);
}

char *profile_to_json(const struct profile *profile, bool with_edges)
{
    JsonObject *root = new_document();
    JsonArray *array;

    set_summary(set_object(root, "trace"), profile);
    array = set_array(root, "loops");
    for (guint i = 0; i < profile->ranked_loops->len; i++) {
        set_loop(add_object(array), profile, profile->ranked_loops->pdata[i]);
    }
    add_remedies(set_array(root, "remedies"), profile);
    array = set_array(root, "ports");
    for (guint i = 0; i < profile->ranked_sites->len; i++) {
        set_site(add_object(array), profile, profile->ranked_sites->pdata[i]);
    }
    if (with_edges) {
        set_edges(root, profile);
    }
    return finish_document(root);
}

static void add_changes(JsonArray *array, const struct comparison *comparison,
                        const GPtrArray *changes)
{
    for (guint i = 0; i < changes->len; i++) {
        const struct change *change = changes->pdata[i];
        JsonObject *object = add_object(array);

        json_object_set_string_member(object, "name", change->name);
        set_cost(set_object(object, "a"), comparison->profiles[0],
                 &change->costs[0]);
        set_cost(set_object(object, "b"), comparison->profiles[1],
                 &change->costs[1]);
    }
}

char *comparison_to_json(const struct comparison *comparison)
{
    JsonObject *root = new_document();

    set_summary(set_object(root, "a"), comparison->profiles[0]);
    set_summary(set_object(root, "b"), comparison->profiles[1]);
    add_changes(set_array(root, "loops"), comparison, comparison->loops);
    add_changes(set_array(root, "ports"), comparison, comparison->sites);
    return finish_document(root);
}

char *string_to_json(const char *text)
{
    g_autoptr(JsonNode) node = json_node_init_string(json_node_alloc(), text);

    return json_to_string(node, FALSE);
}
