/* SPDX-License-Identifier: GPL-2.0-or-later */
/* dmio-trace record */
#include "record.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "counters.h"
#include "message.h"
#include "recording.h"
#include "trace-reader.h"

/* Traces hold the guest's I/O, keystrokes included. */
#define DIRECTORY_MODE 0700

static char *counter_list;

static gboolean take_counters(const char *option, const char *value, void *data,
                              GError **error)
{
    g_free(counter_list);
    counter_list = g_strdup(value && *value ? value : COUNTERS_DEFAULT);
    return true;
}

static char *default_directory(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();

    return g_date_time_format(now, "dmio-trace-%Y%m%d-%H%M%S");
}

static bool is_empty(const char *path)
{
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);

    return directory && !g_dir_read_name(directory);
}

static bool prepare_directory(const char *path)
{
    if (g_mkdir_with_parents(path, DIRECTORY_MODE) < 0 ||
        access(path, R_OK | W_OK | X_OK) < 0) {
        return record_fail("cannot record into %s: %s", path,
                           g_strerror(errno));
    }
    return is_empty(path) ||
           record_fail("%s is not empty; name a new directory", path);
}

static bool stop_reading(void *opaque, const struct trace_request *request)
{
    return false;
}

static bool holds_requests(const char *path)
{
    const struct trace_sink sink = { .request = stop_reading };
    struct trace_info info;
    bool found = trace_read(path, &sink, &info, NULL);

    trace_info_clear(&info);
    return found;
}

/* Removes what is empty, and nothing else. */
static void discard_directory(const char *path, bool keep_top)
{
    g_autofree char *domain = g_build_filename(path, "ust", NULL);

    g_rmdir(domain);
    if (!keep_top) {
        g_rmdir(path);
    }
}

static int record(struct recording *recording, const char *path,
                  GTimeSpan duration)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *quoted = g_shell_quote(path);
    bool existed = g_file_test(absolute, G_FILE_TEST_EXISTS);
    int status;

    if (!prepare_directory(absolute)) {
        return EXIT_FAILURE;
    }
    if (recording_start(recording, absolute)) {
        if (recording->options.pid) {
            record_say("recording process %d; Ctrl-C ends it",
                       recording->options.pid);
        }
        recording_wait(recording, duration ? g_get_monotonic_time() + duration
                                           : G_MAXINT64);
    }
    status = recording_finish(recording);

    if (holds_requests(absolute)) {
        record_say("%s; read it with: dmio-trace report %s",
                   recording->failed ? "the trace may be cut short"
                                     : "the trace is complete",
                   quoted);
        return status;
    }
    if (!recording->failed) {
        record_say("no request was recorded; that takes a patched QEMU with "
                   "-machine dmio-trace=on, and a guest that does I/O");
    }
    discard_directory(absolute, existed);
    return status ? status : EXIT_FAILURE;
}

int record_main(int argc, char **argv)
{
    g_autofree char *output = NULL;
    g_autofree char *duration_text = NULL;
    g_autoptr(GArray) contexts = NULL;
    const GOptionEntry entries[] = {
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
          "Write to this new directory (default: dmio-trace-DATE-TIME)",
          "DIR" },
        { "duration", 'd', 0, G_OPTION_ARG_STRING, &duration_text,
          "Stop after this long, and end the command", "SECONDS" },
        { "counters", 0, G_OPTION_FLAG_OPTIONAL_ARG, G_OPTION_ARG_CALLBACK,
          take_counters, "Add perf counters (default: " COUNTERS_DEFAULT ")",
          "LIST" },
        { 0 },
    };
    struct recording recording = { 0 };
    GTimeSpan duration = 0;
    int status = recording_parse(
        &recording, argc, argv,
        "Records the I/O requests that a patched QEMU serves.", entries);

    if (status) {
        return status;
    }
    if (!recording_parse_seconds("--duration", duration_text, &duration)) {
        return RECORD_EXIT_USAGE;
    }
    if (counter_list) {
        contexts = counters_choose(counter_list);
        if (!contexts) {
            return RECORD_EXIT_USAGE;
        }
        recording.options.contexts = contexts;
    }
    if (!output) {
        output = default_directory();
    }
    return record(&recording, output, duration);
}
