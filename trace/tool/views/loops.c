/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The default view: loops by time, then remedies. */
#include <string.h>

#include "advice.h"
#include "classify.h"
#include "format.h"
#include "table.h"
#include "views.h"

#define INDENT "      "
#define USUAL_ROWS 12
#define MAX_BODY_TEXT 64
/* A run with less than this part of the trace is not listed by itself. */
#define NOTABLE_RUN_DIVISOR 50

static void append_body(GString *line, const struct profile *profile,
                        const struct loop *loop)
{
    g_autofree char *body = loop_describe_body(&profile->loops, loop);
    uint64_t at_site = loop->subject->cost.requests;

    if (strlen(body) > MAX_BODY_TEXT) {
        const char *cut = g_strrstr_len(body, MAX_BODY_TEXT, ", ");

        g_string_append_len(line, body, cut ? cut - body : -1);
        g_string_append_printf(line, ", ... (%u steps)", loop->period);
    } else {
        g_string_append(line, body);
    }
    if (loop->kind == LOOP_POLLING && loop->period == 1 &&
        at_site > loop->cost.requests) {
        g_string_append_printf(line, ", of %s reads in all",
                               format_count(at_site).text);
    }
}

static void note_advice(struct table *table, const struct profile *profile,
                        const struct loop *loop, enum remedy remedy)
{
    g_autoptr(GString) line = g_string_new(NULL);

    if (profile->vcpus > 1) {
        g_string_append_printf(line, "domain %u vCPU %u: ", loop->owner.domain,
                               loop->owner.vcpu);
    }
    if (loop->kind == LOOP_SILENCE) {
        g_string_append(line, "the guest computes, sleeps or waits");
    } else {
        append_body(line, profile, loop);
    }
    if (remedy != REMEDY_NONE) {
        g_string_append_printf(line, "; remedy: %s", remedy_texts[remedy].name);
    }
    table_note(table, INDENT "%s", line->str);
}

static void note_runs(struct table *table, const struct profile *profile,
                      const struct loop *loop)
{
    uint64_t notable =
        profile_weight(profile, &profile->total) / NOTABLE_RUN_DIVISOR;

    for (int i = 0; i < LONGEST_RUNS; i++) {
        const struct run *run = &loop->longest[i];
        struct figure iterations = format_count(run->iterations);
        struct figure time = format_duration(run->time_ns);
        struct figure start = format_moment(run->extent.start_ns);
        bool is_notable =
            (profile->info.timed ? run->time_ns : run->requests) > notable;

        if (run->after && (is_notable || i == 0)) {
            g_autofree char *port = site_describe(run->after);

            table_note(table, INDENT "%s at %s, after %s", time.text,
                       start.text, port);
        } else if (!is_notable || loop->runs == 1) {
            break;
        } else if (profile->info.timed) {
            table_note(table, INDENT "a run of %s in %s at %s", iterations.text,
                       time.text, start.text);
        } else {
            table_note(table, INDENT "a run of %s", iterations.text);
        }
    }
}

static void add_loop(struct table *table, const struct profile *profile,
                     const struct loop *loop)
{
    const struct cost *cost = &loop->cost;
    struct advice advice = advise(profile, loop);

    table_cells(
        table, format_time(profile, cost->time_ns).text,
        format_weight(profile, cost).text, format_service(cost).text,
        format_between(cost).text,
        advice.saving_ns ? format_duration(advice.saving_ns).text : "-",
        profile->info.timed ? format_moment(loop->start_ns).text : "-",
        format_count(loop->runs).text,
        loop->kind == LOOP_SILENCE ? "-" : format_count(loop->iterations).text,
        cost->bytes ? format_count(cost->bytes).text : "-", loop->title, NULL);
    note_advice(table, profile, loop, advice.remedy);
    note_runs(table, profile, loop);
}

static void print_remainder(FILE *out, const struct profile *profile,
                            const char *what, const struct cost *cost)
{
    fprintf(out, "%s: %s request%s, ", what, format_count(cost->requests).text,
            plural(cost->requests));
    if (profile->info.timed) {
        fprintf(out, "%s, ", format_duration(cost->time_ns).text);
    }
    fprintf(out, "%s\n", format_weight(profile, cost).text);
}

static void print_remedies(FILE *out, const struct profile *profile)
{
    struct prospect prospects[REMEDIES];
    unsigned count = list_prospects(profile, prospects);
    struct table *table;

    if (!count) {
        return;
    }
    table = table_new();
    table_columns(table, "Saves up to", "Requests", "<Remedy", NULL);
    for (unsigned i = 0; i < count; i++) {
        const struct remedy_text *text = &remedy_texts[prospects[i].remedy];

        table_cells(table, format_time(profile, prospects[i].saving_ns).text,
                    format_count(prospects[i].requests).text, text->name, NULL);
        table_note(table, INDENT "%s", text->how);
    }
    fputc('\n', out);
    table_print(table, out);
}

void print_loops(FILE *out, const struct profile *profile, unsigned rows)
{
    struct table *table = table_new();
    struct cost outside = { 0 }, rest = { 0 };
    unsigned listed = 0, unlisted = 0;
    bool has_kind[LOOP_NONE] = { false };

    table_columns(table, "Time", "Share", "In QEMU", "Between", "Saving",
                  "Start", "Runs", "Iterations", "Bytes", "<Loop", NULL);
    for (guint i = 0; i < profile->ranked_loops->len; i++) {
        const struct loop *loop = profile->ranked_loops->pdata[i];

        if (loop->kind == LOOP_NONE) {
            cost_add(&outside, &loop->cost);
        } else if (rows == USUAL_LOOPS
                       ? listed < USUAL_ROWS || !has_kind[loop->kind]
                       : listed < rows) {
            add_loop(table, profile, loop);
            has_kind[loop->kind] = true;
            listed++;
        } else {
            cost_add(&rest, &loop->cost);
            unlisted++;
        }
    }
    if (!listed) {
        table_note(table, "No loops; --view flat lists the ports.");
    }
    table_print(table, out);
    fputc('\n', out);
    if (unlisted) {
        g_autofree char *what = g_strdup_printf(
            "%s more loop%s", format_count(unlisted).text, plural(unlisted));

        print_remainder(out, profile, what, &rest);
    }
    print_remainder(out, profile, "Outside loops", &outside);
    print_remedies(out, profile);
}
