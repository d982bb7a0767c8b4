/* SPDX-License-Identifier: GPL-2.0-or-later */
/* dmio-trace export */
#include "commands.h"
#include "job.h"
#include "perfetto.h"
#include "views.h"

static void export_perfetto(struct job *job, bool with_requests)
{
    struct observer observer;
    struct perfetto *perfetto =
        perfetto_new(job->output.file, with_requests, &observer);
    g_autoptr(Profile) profile = job_read(job, 0, &observer);

    if (profile && !profile->info.timed) {
        g_set_error(&job->error, TRACE_ERROR, TRACE_ERROR_UNREADABLE,
                    "%s: a timeline needs timestamps, and this log has none "
                    "(run QEMU with -msg timestamp=on)",
                    profile->source);
    } else if (profile) {
        perfetto_finish(perfetto, profile);
        job_warn(job, profile, false);
    }
    perfetto_free(perfetto);
}

static void export_stacks(struct job *job,
                          void (*print)(FILE *, const struct profile *))
{
    g_autoptr(Profile) profile = job_read(job, 0, NULL);

    if (profile) {
        print(job->output.file, profile);
        job_warn(job, profile, false);
    }
}

int export_main(int argc, char **argv)
{
    static const char *const formats[] = { "perfetto", "folded", "callgrind",
                                           NULL };
    g_autofree char *format = NULL;
    gboolean loops_only = FALSE;
    const GOptionEntry entries[] = {
        { "format", 'f', 0, G_OPTION_ARG_STRING, &format,
          "perfetto, folded or callgrind", "FORMAT" },
        { "loops-only", 0, 0, G_OPTION_ARG_NONE, &loops_only,
          "Leave single requests out of a Perfetto trace", NULL },
        { 0 },
    };
    const struct job_syntax syntax = {
        "TRACE",
        1,
        "Writes a trace in the format of another tool.",
        entries,
    };
    g_auto(Job) job = { 0 };

    if (!job_parse(&job, &syntax, argc, argv)) {
        return job_finish(&job);
    }
    if (!format || !g_strv_contains(formats, format)) {
        job_refuse(&job, "export needs --format perfetto, folded or callgrind");
    } else if (g_str_equal(format, "perfetto")) {
        if (job_open_output(&job)) {
            export_perfetto(&job, !loops_only);
        }
    } else if (loops_only) {
        job_refuse(&job, "--loops-only goes with --format perfetto");
    } else if (job_open_output(&job)) {
        export_stacks(&job, g_str_equal(format, "folded") ? print_folded
                                                          : print_callgrind);
    }
    return job_finish(&job);
}
