/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "progress.h"

#include <stdio.h>
#include <unistd.h>

#include "format.h"

#define TERMINAL_INTERVAL (G_TIME_SPAN_SECOND / 2)
#define LOG_INTERVAL (5 * G_TIME_SPAN_SECOND)
#define ERASE_LINE "\r\033[K"

static gint64 last_update;
static bool is_terminal, is_on_screen;

void progress_begin(void)
{
    is_terminal = isatty(STDERR_FILENO);
    last_update = g_get_monotonic_time();
}

void progress_update(void *opaque, double fraction, uint64_t requests)
{
    gint64 now = g_get_monotonic_time();

    if (now - last_update < (is_terminal ? TERMINAL_INTERVAL : LOG_INTERVAL)) {
        return;
    }
    last_update = now;
    is_on_screen = is_terminal;
    fprintf(stderr, "%sdmio-trace: read %s requests",
            is_terminal ? ERASE_LINE : "", format_count(requests).text);
    if (fraction >= 0) {
        fprintf(stderr, " (%.0f%%)", 100 * fraction);
    }
    fputs(is_terminal ? "" : "\n", stderr);
}

void progress_end(void)
{
    if (is_on_screen) {
        fputs(ERASE_LINE, stderr);
        is_on_screen = false;
    }
}
