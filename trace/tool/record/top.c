/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * dmio-trace top.  Each interval is rotated out of the session as a small
 * trace, shown and deleted; LTTng's live mode would need a relay daemon on TCP
 * ports.
 */
#include "record.h"

#include <gio/gio.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "commands.h"
#include "directory.h"
#include "message.h"
#include "options.h"
#include "recording.h"
#include "remove-tree.h"

#define CLEAR_SCREEN "\033[H\033[2J"
#define PIPED_ROWS 20
#define LINES_AROUND_TABLE 8

/* Returns how many rows fit. */
static unsigned start_screen(void)
{
    struct winsize window;

    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) < 0 || !window.ws_row) {
        return PIPED_ROWS;
    }
    fputs(CLEAR_SCREEN, stdout);
    return MAX(window.ws_row - LINES_AROUND_TABLE, 1);
}

static bool discard_part(struct session *session, const char *part)
{
    g_autoptr(GFile) folder = g_file_new_for_path(part);
    guint64 bytes = 0;

    g_file_measure_disk_usage(folder, G_FILE_MEASURE_APPARENT_SIZE, NULL, NULL,
                              NULL, &bytes, NULL, NULL, NULL);
    remove_tree(part);
    return session_allow_more(session, bytes);
}

static bool show_interval(struct session *session)
{
    g_autofree char *part = session_rotate(session);
    g_autoptr(GError) error = NULL;
    bool shown;

    if (!part) {
        return false;
    }
    shown = print_flat_profile(part, start_screen(), &error) ||
            record_fail("%s", error->message);
    putchar('\n');
    fflush(stdout);
    return discard_part(session, part) && shown;
}

static void watch(struct recording *recording, GTimeSpan interval,
                  guint64 iterations)
{
    gint64 deadline = g_get_monotonic_time();
    bool goes_on = true;

    for (guint64 i = 0; goes_on && i < iterations; i++) {
        /* A slow screen must not leave a backlog of deadlines. */
        deadline = MAX(deadline + interval, g_get_monotonic_time());
        goes_on = recording_wait(recording, deadline);
        if (recording->failed || !show_interval(recording->session)) {
            recording->failed = true;
            return;
        }
    }
}

int top_main(int argc, char **argv)
{
    g_autofree char *interval_text = NULL;
    g_autofree char *iterations_text = NULL;
    g_autofree char *path = NULL;
    struct directory directory;
    g_autoptr(GError) error = NULL;
    const GOptionEntry entries[] = {
        { "interval", 'i', 0, G_OPTION_ARG_STRING, &interval_text,
          "Refresh this often (default: 1)", "SECONDS" },
        { "iterations", 'n', 0, G_OPTION_ARG_STRING, &iterations_text,
          "Stop after N screens, and end the command", "N" },
        { 0 },
    };
    struct recording recording = { 0 };
    GTimeSpan interval = G_TIME_SPAN_SECOND;
    guint64 iterations = G_MAXUINT64;
    int status = recording_parse(
        &recording, argc, argv,
        "Shows the busiest ports and addresses of a patched QEMU, live.",
        entries);

    if (status) {
        return status;
    }
    if (!recording_parse_seconds("--interval", interval_text, &interval)) {
        return RECORD_EXIT_USAGE;
    }
    if (iterations_text) {
        iterations =
            option_number("--iterations", iterations_text, 1, G_MAXINT);
    }
    path = g_dir_make_tmp("dmio-top-XXXXXX", &error);
    if (!path) {
        record_say("%s", error->message);
        return EXIT_FAILURE;
    }
    if (!directory_claim(&directory, path)) {
        return EXIT_FAILURE;
    }
    if (recording_start(&recording, directory.absolute)) {
        watch(&recording, interval, iterations);
    }
    status = recording_finish(&recording);
    remove_tree(path);
    directory_release(&directory);
    return status;
}
