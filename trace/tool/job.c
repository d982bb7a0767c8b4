/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job.h"

#include <stdlib.h>
#include <string.h>

#include "options.h"
#include "programs.h"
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
                     unsigned least, int32_t *id)
{
    guint64 value;

    if (!text) {
        return true;
    }
    if (!g_ascii_string_to_unsigned(text, 10, least, UINT16_MAX, &value,
                                    NULL)) {
        return job_refuse(job, "%s takes a number from %u to %d, not '%s'",
                          option, least, UINT16_MAX, text);
    }
    *id = value;
    return true;
}

static bool parse_phase(struct job *job, const char *option, const char *text,
                        int32_t *phase)
{
    g_autoptr(GString) choices = g_string_new(NULL);

    for (int i = TRACE_UNKNOWN_PROGRAM + 1; text && i < TRACE_PROGRAMS; i++) {
        if (g_ascii_strcasecmp(text, program_id(i)) == 0 ||
            g_ascii_strcasecmp(text, program_name(i)) == 0) {
            *phase = i;
            return true;
        }
        g_string_append_printf(choices, "%s, ", program_id(i));
    }
    return !text || job_refuse(job, "%s takes one of %snot '%s'", option,
                               choices->str, text);
}

static bool check_until_text(struct job *job, const char *text)
{
    return !text || (*text && strlen(text) < CONSOLE_LINE_MAX) ||
           job_refuse(job, "--until-text takes 1 to %d characters",
                      CONSOLE_LINE_MAX - 1);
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
    unsigned count = g_strv_length(job->traces);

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
    g_autofree char *boot = NULL, *phase = NULL, *until = NULL;
    struct read_options *options = &job->options;
    struct filter *filter = &options->filter;
    gboolean guest_text = FALSE;
    g_autofree char *tsc_khz = NULL;
    const GOptionEntry shared[] = {
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &job->output_path,
          "Write to this file", "FILE" },
        { "from", 0, 0, G_OPTION_ARG_STRING, &from,
          "Only requests from this time on", "SECONDS" },
        { "to", 0, 0, G_OPTION_ARG_STRING, &to, "Only requests up to this time",
          "SECONDS" },
        { "phase", 0, 0, G_OPTION_ARG_STRING, &phase,
          "Only this phase of the boot", "PHASE" },
        { "until", 0, 0, G_OPTION_ARG_STRING, &until,
          "End where this phase begins", "PHASE" },
        { "until-text", 0, 0, G_OPTION_ARG_FILENAME, &filter->until_text,
          "End where the guest has printed this", "TEXT" },
        { "boot", 0, 0, G_OPTION_ARG_STRING, &boot,
          "Only this run of QEMU in a log, counted from 1", "N" },
        { "domain", 0, 0, G_OPTION_ARG_STRING, &domain, "Only this domain",
          "ID" },
        { "vcpu", 0, 0, G_OPTION_ARG_STRING, &vcpu, "Only this vCPU", "N" },
        { "device", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &filter->devices,
          "Only this device, part of a name, or 0xADDRESS; may be repeated",
          "NAME" },
        { "symbols", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->symbols,
          "Name the guest's code from an ELF file, System.map or kallsyms; may "
          "be repeated",
          "FILE[@OFFSET]" },
        { "tsc-khz", 0, 0, G_OPTION_ARG_STRING, &tsc_khz,
          "The host's TSC rate, for a plain xentrace file", "KHZ" },
        { "guest-text", 0, 0, G_OPTION_ARG_NONE, &guest_text,
          "Show what the guest printed, which may be private", NULL },
        { 0 },
    };
    g_autofree GOptionEntry *entries = options_join(syntax->entries, shared);
    const char *command = argv[0];

    *filter = FILTER_NONE;
    options_parse(syntax->operands, syntax->summary, entries, &argc, &argv);
    job->traces = g_strdupv(argv + 1);
    options->keeps_guest_text = guest_text;
    options->tsc_khz =
        tsc_khz ? option_number("--tsc-khz", tsc_khz, 1000, UINT32_MAX) : 0;
    return check_traces(job, syntax, command) &&
           parse_phase(job, "--phase", phase, &filter->phase) &&
           parse_phase(job, "--until", until, &filter->until_phase) &&
           check_until_text(job, filter->until_text) &&
           parse_id(job, "--boot", boot, 1, &filter->boot) &&
           parse_seconds(job, "--from", from, &filter->from_ns) &&
           parse_seconds(job, "--to", to, &filter->to_ns) &&
           parse_id(job, "--domain", domain, 0, &filter->domain) &&
           parse_id(job, "--vcpu", vcpu, 0, &filter->vcpu) &&
           (filter->from_ns <= filter->to_ns ||
            job_refuse(job, "--from %s is after --to %s", from, to));
}

bool job_open_output(struct job *job)
{
    for (char **trace = job->traces; job->output_path && *trace; trace++) {
        if (output_would_damage(job->output_path, *trace)) {
            return job_refuse(
                job,
                "-o %s would overwrite the trace, or write into its folder",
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
    profile = profile_read(job->traces[index], &job->options, &with_progress,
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
    g_strfreev(job->options.filter.devices);
    g_free(job->options.filter.until_text);
    g_strfreev(job->options.symbols);
    g_strfreev(job->traces);
    g_free(job->output_path);
    g_clear_error(&job->error);
}
