/* SPDX-License-Identifier: GPL-2.0-or-later */
/* dmio-trace record */
#include "record.h"

#include "counters.h"
#include "directory.h"
#include "message.h"
#include "options.h"
#include "recording.h"
#include "trace-reader.h"

/* More would cost a boot more than the tracing itself does. */
#define DEFAULT_SAMPLE_HZ 5
#define MAX_SAMPLE_HZ 1000

static char *counter_list;

static gboolean take_counters(const char *option, const char *value, void *data,
                              GError **error)
{
    g_free(counter_list);
    counter_list = g_strdup(value && *value ? value : COUNTERS_DEFAULT);
    return true;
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

/* Only a trace that nothing is missing from is called complete. */
static const char *judge(const struct recording *recording)
{
    if (recording->failed) {
        return "the trace may be cut short";
    }
    return recording->lost ? "the trace has gaps" : "the trace is complete";
}

static int record(struct recording *recording,
                  const struct directory *directory, GTimeSpan duration)
{
    g_autofree char *quoted = g_shell_quote(directory->path);
    bool uses_xen = recording->uses_xen;
    int status;

    if (recording_start(recording, directory->absolute)) {
        if (recording->options.pid && !uses_xen) {
            record_say("recording process %d; Ctrl-C ends it",
                       recording->options.pid);
        }
        recording_wait(recording, duration ? g_get_monotonic_time() + duration
                                           : G_MAXINT64);
    }
    status = recording_finish(recording);

    if (uses_xen ? recording->exits : holds_requests(directory->absolute)) {
        record_say("%s; read it with: dmio-trace report %s", judge(recording),
                   quoted);
        return status;
    }
    if (!recording->failed) {
        record_say("no request was recorded; that takes %s",
                   uses_xen ? "an HVM guest that is not paused"
                            : "a patched QEMU with -machine dmio-trace=on, and "
                              "a guest that does I/O");
    }
    directory_discard(directory);
    return status ? status : EXIT_FAILURE;
}

static bool parse_sample_rate(struct recording *recording, const char *text)
{
    if (text && !recording->uses_xen) {
        return record_fail("--sample-rate needs --xen");
    }
    recording->sample_hz =
        text ? option_number("--sample-rate", text, 0, MAX_SAMPLE_HZ)
             : DEFAULT_SAMPLE_HZ;
    return true;
}

int record_main(int argc, char **argv)
{
    g_autofree char *output = NULL;
    g_autofree char *duration_text = NULL;
    g_autofree char *sample_rate = NULL;
    g_autoptr(GArray) contexts = NULL;
    struct recording recording = { 0 };
    const GOptionEntry entries[] = {
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
          "Write to this new directory (default: dmio-trace-DATE-TIME)",
          "DIR" },
        { "duration", 'd', 0, G_OPTION_ARG_STRING, &duration_text,
          "Stop after this long, and end the command", "SECONDS" },
        { "counters", 0, G_OPTION_FLAG_OPTIONAL_ARG, G_OPTION_ARG_CALLBACK,
          take_counters, "Add perf counters (default: " COUNTERS_DEFAULT ")",
          "LIST" },
        { "xen", 0, 0, G_OPTION_ARG_NONE, &recording.uses_xen,
          "Record every exit from Xen's side, with any device model", NULL },
        { "xen-only", 0, 0, G_OPTION_ARG_NONE, &recording.xen_only,
          "The same, without adding QEMU's own events", NULL },
        { "sample-rate", 0, 0, G_OPTION_ARG_STRING, &sample_rate,
          "With --xen, look at each vCPU this often; 0 for never "
          "(default: " G_STRINGIFY(DEFAULT_SAMPLE_HZ) ")",
          "HZ" },
        { 0 },
    };
    struct directory directory;
    GTimeSpan duration = 0;
    int status = recording_parse(
        &recording, argc, argv,
        "Records the I/O requests that a patched QEMU serves, or with --xen\n"
        "all that a guest does.",
        entries);

    if (status) {
        return status;
    }
    if (!recording_parse_seconds("--duration", duration_text, &duration) ||
        !parse_sample_rate(&recording, sample_rate)) {
        return RECORD_EXIT_USAGE;
    }
    if (counter_list && recording.xen_only) {
        record_say(
            "--counters needs QEMU's events, which --xen-only leaves out");
        return RECORD_EXIT_USAGE;
    }
    if (counter_list) {
        contexts = counters_choose(counter_list);
        if (!contexts) {
            return RECORD_EXIT_USAGE;
        }
        recording.options.contexts = contexts;
    }
    if (!directory_claim(&directory, output)) {
        return EXIT_FAILURE;
    }
    status = record(&recording, &directory, duration);
    directory_release(&directory);
    return status;
}
