/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command line that record and top share. */
#include "message.h"
#include "options.h"
#include "process.h"
#include "recording.h"

#define MAX_DOMID 0x7fef
#define MAX_BUFFER_MIB 4096
#define MIN_SECONDS 0.01
#define MAX_SECONDS 1e9

bool recording_parse_seconds(const char *option, const char *text,
                             GTimeSpan *span)
{
    double seconds;
    char *end;

    if (!text) {
        return true;
    }
    seconds = g_ascii_strtod(text, &end);
    if (*end || !(seconds >= MIN_SECONDS && seconds <= MAX_SECONDS)) {
        return record_fail("%s takes seconds, from %g to %g, not '%s'", option,
                           MIN_SECONDS, MAX_SECONDS, text);
    }
    *span = (GTimeSpan)(seconds * G_TIME_SPAN_SECOND);
    return true;
}

static bool parse_buffer_size(const char *text, unsigned *mib)
{
    guint64 value =
        text ? option_number("--buffer-size", text, 1, MAX_BUFFER_MIB) : 0;

    *mib = value;
    return !(value & (value - 1)) ||
           record_fail("--buffer-size takes a power of two, not %s", text);
}

static int choose_target(struct recording *recording, const char *pid_text,
                         const char *domid_text)
{
    guint64 pid = pid_text ? option_number("--pid", pid_text, 1, G_MAXINT) : 0;
    guint64 domid =
        domid_text ? option_number("--domain", domid_text, 1, MAX_DOMID) : 0;

    if (!!recording->command + !!pid_text + !!domid_text != 1) {
        record_say("give exactly one of -- COMMAND, --pid and --domain");
        return RECORD_EXIT_USAGE;
    }
    if (pid && recording->uses_xen) {
        record_say("Xen knows no processes; give --domain in place of --pid");
        return RECORD_EXIT_USAGE;
    }
    if (pid && !process_runs(pid)) {
        record_say("there is no process %s", pid_text);
        return EXIT_FAILURE;
    }
    recording->domain = domid;
    recording->options.pid = (pid_t)pid;
    if (!domid || recording->xen_only) {
        return 0;
    }
    if (!process_of_domain(domid, &recording->options.pid)) {
        return EXIT_FAILURE;
    }
    if (!recording->options.pid && !recording->uses_xen) {
        record_say("no device model runs here with -xen-domid %s; one in a "
                   "stubdomain can be recorded with `record --xen`",
                   domid_text);
        return EXIT_FAILURE;
    }
    return 0;
}

int recording_parse(struct recording *recording, int argc, char **argv,
                    const char *summary, const GOptionEntry *entries)
{
    g_autofree char *pid = NULL;
    g_autofree char *domid = NULL;
    g_autofree char *buffer_size = NULL;
    const GOptionEntry shared[] = {
        { "pid", 'p', 0, G_OPTION_ARG_STRING, &pid, "Follow this QEMU", "PID" },
        { "domain", 0, 0, G_OPTION_ARG_STRING, &domid, "Follow this Xen domain",
          "ID" },
        { "buffer-size", 0, 0, G_OPTION_ARG_STRING, &buffer_size,
          "Buffer this much for each CPU", "MIB" },
        { 0 },
    };
    g_autofree GOptionEntry *all = options_join(entries, shared);
    int own = 1;

    /* The parser would not say whether an operand came before the dashes. */
    while (own < argc && !g_str_equal(argv[own], "--")) {
        own++;
    }
    recording->command = own + 1 < argc ? &argv[own + 1] : NULL;

    options_parse("(-- COMMAND... | --pid PID | --domain ID)", summary, all,
                  &own, &argv);
    recording->uses_xen |= recording->xen_only;
    if (own > 1) {
        record_say("'%s' is no option; a command goes after --", argv[1]);
        return RECORD_EXIT_USAGE;
    }
    if (!parse_buffer_size(buffer_size, &recording->options.buffer_mib)) {
        return RECORD_EXIT_USAGE;
    }
    return choose_target(recording, pid, domid);
}
