/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job.h"

#include <glib/gstdio.h>
#include <stdlib.h>

#include "progress.h"
#include "text.h"

#define MAX_SECONDS 1e9

bool job_refuse(struct job *job, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    job->error = g_error_new_valist(G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                                    format, arguments);
    va_end(arguments);
    return false;
}

static bool parse_seconds(struct job *job, const char *option, const char *text,
                          uint64_t *ns)
{
    double seconds;
    char *end;

    if (!text) {
        return true;
    }
    seconds = g_ascii_strtod(text, &end);
    if (end == text || (*end && !g_str_equal(end, "s")) ||
        !(seconds >= 0 && seconds <= MAX_SECONDS)) {
        return job_refuse(
            job,
            "%s takes seconds since the first request, such as 1.5, not '%s'",
            option, text);
    }
    *ns = (uint64_t)(seconds * 2 * NS_PER_SECOND + 1) / 2;
    return true;
}

static bool parse_id(struct job *job, const char *option, const char *text,
                     int32_t *id)
{
    guint64 value;

    if (!text) {
        return true;
    }
    if (!g_ascii_string_to_unsigned(text, 10, 0, UINT16_MAX, &value, NULL)) {
        return job_refuse(job, "%s takes a number from 0 to %d, not '%s'",
                          option, UINT16_MAX, text);
    }
    *id = value;
    return true;
}

bool job_parse_rows(struct job *job, const char *text, unsigned *rows)
{
    guint64 value = UINT_MAX;

    if (!text) {
        return true;
    }
    if (!g_str_equal(text, "all") &&
        !g_ascii_string_to_unsigned(text, 10, 1, UINT_MAX, &value, NULL)) {
        return job_refuse(job, "--rows takes a number from 1, or all, not '%s'",
                          text);
    }
    *rows = value;
    return true;
}

static bool check_traces(struct job *job, const struct job_syntax *syntax,
                         const char *command)
{
    unsigned count = job->traces ? g_strv_length(job->traces) : 0;

    if (count != syntax->traces) {
        return job_refuse(
            job, "%s takes %s, not %u%s", command,
            syntax->traces == 1 ? "one trace" : "two traces", count,
            count > syntax->traces ? "; -o names the output" : "");
    }
    return true;
}

bool job_parse(struct job *job, const struct job_syntax *syntax, int argc,
               char **argv)
{
    g_autofree char *from = NULL, *to = NULL, *domain = NULL, *vcpu = NULL;
    struct filter *filter = &job->filter;
    const GOptionEntry shared[] = {
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &job->output_path,
          "Write to this file", "FILE" },
        { "from", 0, 0, G_OPTION_ARG_STRING, &from,
          "Only requests from this time on", "SECONDS" },
        { "to", 0, 0, G_OPTION_ARG_STRING, &to, "Only requests up to this time",
          "SECONDS" },
        { "domain", 0, 0, G_OPTION_ARG_STRING, &domain, "Only this domain",
          "ID" },
        { "vcpu", 0, 0, G_OPTION_ARG_STRING, &vcpu, "Only this vCPU", "N" },
        { "device", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &filter->devices,
          "Only this device, part of a name, or 0xADDRESS; may be repeated",
          "NAME" },
        { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &job->traces,
          NULL, syntax->operands },
        { 0 },
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    const char *command = argv[0];

    *filter = FILTER_NONE;
    g_option_context_set_summary(context, syntax->summary);
    g_option_context_add_main_entries(context, syntax->entries, NULL);
    g_option_context_add_main_entries(context, shared, NULL);
    return g_option_context_parse(context, &argc, &argv, &job->error) &&
           check_traces(job, syntax, command) &&
           parse_seconds(job, "--from", from, &filter->from_ns) &&
           parse_seconds(job, "--to", to, &filter->to_ns) &&
           parse_id(job, "--domain", domain, &filter->domain) &&
           parse_id(job, "--vcpu", vcpu, &filter->vcpu) &&
           (filter->from_ns <= filter->to_ns ||
            job_refuse(job, "--from %s is after --to %s", from, to));
}

static bool is_same_file(const char *first, const char *second)
{
    GStatBuf a, b;

    return g_stat(first, &a) == 0 && g_stat(second, &b) == 0 &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool job_open_output(struct job *job)
{
    for (char **trace = job->traces; job->output_path && *trace; trace++) {
        if (is_same_file(g_str_equal(*trace, "-") ? "/dev/stdin" : *trace,
                         job->output_path)) {
            return job_refuse(job, "-o %s would overwrite the trace",
                              job->output_path);
        }
    }
    return output_open(&job->output, job->output_path, &job->error);
}

struct profile *job_read(struct job *job, unsigned index,
                         const struct observer *observer)
{
    struct observer with_progress =
        observer ? *observer : (struct observer){ 0 };
    struct profile *profile;

    with_progress.progress = progress_update;
    progress_begin();
    profile = profile_read(job->traces[index], &job->filter, &with_progress,
                           &job->error);
    progress_end();
    return profile;
}

void job_warn(const struct job *job, const struct profile *profile,
              bool is_text)
{
    const GPtrArray *warnings = profile->info.warnings;

    if (is_text && job->output.file == stdout) {
        return;
    }
    for (guint i = 0; i < warnings->len; i++) {
        fprintf(stderr, "dmio-trace: warning: %s: %s\n", profile->source,
                (const char *)warnings->pdata[i]);
    }
}

int job_finish(struct job *job)
{
    g_autofree char *message = NULL;

    if (!job->error && output_commit(&job->output, &job->error)) {
        return EXIT_SUCCESS;
    }
    message = printable(job->error->message);
    fprintf(stderr, "dmio-trace: %s\n", message);
    return job->error->domain == G_OPTION_ERROR ? EXIT_USAGE : EXIT_FAILURE;
}

void job_clear(struct job *job)
{
    output_clear(&job->output);
    g_strfreev(job->filter.devices);
    g_strfreev(job->traces);
    g_free(job->output_path);
    g_clear_error(&job->error);
}
