/* SPDX-License-Identifier: GPL-2.0-or-later */
/* dmio-trace diff */
#include "commands.h"
#include "job.h"
#include "json.h"
#include "views.h"

#define DEFAULT_ROWS 10

static void diff(struct job *job, bool as_json, unsigned rows)
{
    g_autoptr(Profile) a = job_read(job, 0, NULL);
    g_autoptr(Profile) b = a ? job_read(job, 1, NULL) : NULL;
    struct comparison comparison;

    if (!b) {
        return;
    }
    comparison_init(&comparison, a, b);
    if (as_json) {
        g_autofree char *json = comparison_to_json(&comparison);

        fprintf(job->output.file, "%s\n", json);
    } else {
        print_comparison(job->output.file, &comparison, rows);
    }
    comparison_clear(&comparison);
    job_warn(job, a, !as_json);
    job_warn(job, b, !as_json);
}

int diff_main(int argc, char **argv)
{
    g_autofree char *rows_text = NULL;
    gboolean json = FALSE;
    const GOptionEntry entries[] = {
        { "rows", 'n', 0, G_OPTION_ARG_STRING, &rows_text,
          "List this many, or all", "N" },
        { "json", 0, 0, G_OPTION_ARG_NONE, &json, "Write JSON", NULL },
        { 0 },
    };
    const struct job_syntax syntax = {
        "A B",
        2,
        "Shows which loops and ports differ between two traces.",
        entries,
    };
    g_auto(Job) job = { 0 };
    unsigned rows = DEFAULT_ROWS;

    if (job_parse(&job, &syntax, argc, argv) &&
        job_parse_rows(&job, rows_text, &rows) && job_open_output(&job)) {
        diff(&job, json, rows);
    }
    return job_finish(&job);
}
