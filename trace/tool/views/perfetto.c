/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "perfetto.h"

#include <inttypes.h>

#include "json.h"

#define MICROSECONDS "%" PRIu64 ".%03u"
#define AS_MICROSECONDS(ns) (ns) / 1000, (unsigned)((ns) % 1000)

enum track {
    TRACK_LOOPS,
    TRACK_REQUESTS,
    TRACKS,
};

struct perfetto {
    FILE *out;
    GHashTable *names; /* site or loop -> its name as JSON */
    bool has_begun, with_requests;
};

/* Perfetto takes 0 for the idle task. */
static unsigned process_id(struct vcpu_id owner)
{
    return owner.domain ? owner.domain : UINT16_MAX + 1;
}

static unsigned thread_id(struct vcpu_id owner, enum track track)
{
    return (owner.domain << 12) + owner.vcpu * TRACKS + track + 1;
}

static void begin_event(struct perfetto *perfetto, char phase,
                        struct vcpu_id owner, enum track track)
{
    fprintf(perfetto->out, "%s\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u,",
            perfetto->has_begun ? "," : "{\"traceEvents\":[", phase,
            process_id(owner), thread_id(owner, track));
    perfetto->has_begun = true;
}

/* Leaves the event's arguments open. */
static void begin_slice(struct perfetto *perfetto, struct vcpu_id owner,
                        enum track track, const char *name,
                        const struct extent *extent)
{
    begin_event(perfetto, 'X', owner, track);
    fprintf(perfetto->out,
            "\"name\":%s,\"ts\":" MICROSECONDS ",\"dur\":" MICROSECONDS
            ",\"args\":{",
            name, AS_MICROSECONDS(extent->start_ns),
            AS_MICROSECONDS(extent->end_ns - extent->start_ns));
}

static const char *remember_name(struct perfetto *perfetto, const void *key,
                                 const char *text)
{
    char *name = string_to_json(text);

    g_hash_table_insert(perfetto->names, (void *)key, name);
    return name;
}

static void write_request(void *opaque, struct vcpu_id owner,
                          const struct site *site,
                          const struct trace_request *request,
                          const struct token *token)
{
    struct perfetto *perfetto = opaque;
    const struct dmio_trace_request *io = &request->io;
    const char *name = g_hash_table_lookup(perfetto->names, site);
    struct extent extent = token->extent;
    bool is_result =
        (io->flags & (DMIO_TRACE_READ | DMIO_TRACE_POINTER)) == DMIO_TRACE_READ;

    if (!name) {
        g_autofree char *text = site_describe(site);

        name = remember_name(perfetto, site, text);
    }
    if (request->measured) {
        extent.end_ns = extent.start_ns + token->cost.service_ns;
    }
    begin_slice(perfetto, owner, TRACK_REQUESTS, name, &extent);
    if (request->measured || !is_result) {
        fprintf(perfetto->out, "\"%s\":\"0x%" PRIx64 "\",",
                io->flags & DMIO_TRACE_POINTER ? "buffer" : "data", io->data);
    }
    fprintf(perfetto->out,
            "\"addr\":\"0x%" PRIx64 "\",\"size\":%u,\"count\":%" PRIu32 "}}",
            io->addr, io->size, io->count);
}

static void write_run(void *opaque, const struct loop *loop,
                      const struct cycle *run)
{
    struct perfetto *perfetto = opaque;
    const char *name = g_hash_table_lookup(perfetto->names, loop);

    begin_slice(perfetto, loop->owner, TRACK_LOOPS,
                name ? name : remember_name(perfetto, loop, loop->title),
                &run->extent);
    fprintf(perfetto->out, "\"iterations\":%" PRIu64 "}}", run->iterations);
}

struct perfetto *perfetto_new(FILE *out, bool with_requests,
                              struct observer *observer)
{
    struct perfetto *perfetto = g_new0(struct perfetto, 1);

    perfetto->out = out;
    perfetto->with_requests = with_requests;
    perfetto->names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    *observer = (struct observer){
        .request = with_requests ? write_request : NULL,
        .run = write_run,
        .opaque = perfetto,
    };
    return perfetto;
}

static void name_tracks(struct perfetto *perfetto, struct vcpu_id owner)
{
    begin_event(perfetto, 'M', owner, TRACK_LOOPS);
    fprintf(perfetto->out,
            "\"name\":\"process_name\",\"args\":{\"name\":\"domain\"}}");
    for (int track = 0; track < (perfetto->with_requests ? TRACKS : 1);
         track++) {
        begin_event(perfetto, 'M', owner, track);
        fprintf(perfetto->out,
                "\"name\":\"thread_name\",\"args\":{\"name\":\"vCPU %u %s\"}}",
                owner.vcpu, track == TRACK_LOOPS ? "loops" : "requests");
    }
}

void perfetto_finish(struct perfetto *perfetto, const struct profile *profile)
{
    const GPtrArray *warnings = profile->info.warnings;

    for (guint i = 0; i < profile->loops.all->len; i++) {
        const struct loop *loop = profile->loops.all->pdata[i];

        /* Each vCPU has one of these. */
        if (loop->kind == LOOP_NONE) {
            name_tracks(perfetto, loop->owner);
        }
    }
    fputs("\n],\"displayTimeUnit\":\"ns\",\"otherData\":{\"warnings\":[",
          perfetto->out);
    for (guint i = 0; i < warnings->len; i++) {
        g_autofree char *warning = string_to_json(warnings->pdata[i]);

        fprintf(perfetto->out, "%s%s", i ? "," : "", warning);
    }
    fputs("]}}\n", perfetto->out);
}

void perfetto_free(struct perfetto *perfetto)
{
    g_hash_table_unref(perfetto->names);
    g_free(perfetto);
}
