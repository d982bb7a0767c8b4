/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon.h"

#include <lttng/lttng.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "interrupt.h"
#include "message.h"

#define START_TIMEOUT (60 * G_TIME_SPAN_SECOND)
#define RIVAL_TIMEOUT (2 * G_TIME_SPAN_SECOND)

static GPid own_daemon;
static volatile sig_atomic_t ready;

static void on_ready(int number)
{
    ready = true;
}

/* Ctrl-C must not reach it: it has the trace to finish. */
static void leave_terminal(void *unused)
{
    setsid();
}

static bool spawn_daemon(void)
{
    const char *argv[] = { "lttng-sessiond", "--no-kernel", "--sig-parent",
                           NULL };
    g_autoptr(GError) error = NULL;

    signal(SIGUSR1, on_ready);
    return g_spawn_async(NULL, (char **)argv, NULL,
                         G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                             G_SPAWN_STDOUT_TO_DEV_NULL |
                             G_SPAWN_STDERR_TO_DEV_NULL,
                         leave_terminal, NULL, &own_daemon, &error) ||
           record_fail("no LTTng session daemon runs; install lttng-tools: %s",
                       error->message);
}

static void stop_daemon(void)
{
    kill(own_daemon, SIGTERM);
    waitpid(own_daemon, NULL, 0);
    own_daemon = 0;
}

bool daemon_acquire(void)
{
    gint64 deadline = g_get_monotonic_time() + START_TIMEOUT;

    if (lttng_session_daemon_alive() == 1) {
        return true;
    }
    if (!spawn_daemon()) {
        return false;
    }
    while (g_get_monotonic_time() < deadline) {
        if (own_daemon ? ready : lttng_session_daemon_alive() == 1) {
            return true;
        }
        if (own_daemon && waitpid(own_daemon, NULL, WNOHANG) == own_daemon) {
            /* It gives way to one that somebody started at the same time. */
            own_daemon = 0;
            deadline = g_get_monotonic_time() + RIVAL_TIMEOUT;
        }
        interrupt_nap();
    }
    if (own_daemon) {
        stop_daemon();
    }
    return record_fail("LTTng's session daemon did not start; run "
                       "`lttng-sessiond --no-kernel` to see why");
}

void daemon_release(void)
{
    struct lttng_session *sessions = NULL;

    if (!own_daemon) {
        return;
    }
    if (lttng_list_sessions(&sessions) > 0) {
        record_say("leaving lttng-sessiond (process %d) to its other sessions",
                   own_daemon);
    } else {
        stop_daemon();
    }
    free(sessions);
}
