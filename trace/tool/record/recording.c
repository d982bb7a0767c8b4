/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "recording.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/wait.h>

#include "interrupt.h"
#include "message.h"
#include "process.h"

/* qom-set returns before the provider is loaded. */
#define LOAD_TIMEOUT G_TIME_SPAN_SECOND
/* A program that has lost one daemon sleeps 5 s before it tries the next. */
#define REGISTER_TIMEOUT (15 * G_TIME_SPAN_SECOND)
/* Each look at the disk and the session takes time from the guest. */
#define CHECK_INTERVAL (G_TIME_SPAN_SECOND / 2)

/* The guest sets the rate, and must not be able to fill its host's disk. */
#define DISK_RESERVE (UINT64_C(512) << 20)

#define SIGNAL_STATUS_BASE 128

static uint64_t free_bytes(const char *directory)
{
    struct statvfs disk;

    return statvfs(directory, &disk) == 0 && disk.f_blocks
               ? (uint64_t)disk.f_bavail * disk.f_frsize
               : UINT64_MAX;
}

static bool await_provider(pid_t pid)
{
    gint64 deadline = g_get_monotonic_time() + LOAD_TIMEOUT;

    while (process_lacks_provider(pid)) {
        if (g_get_monotonic_time() > deadline) {
            return record_fail(
                "process %d has no dmio trace provider; start a patched QEMU "
                "with -machine dmio-trace=on, or give its monitor "
                "`qom-set /machine dmio-trace on`",
                pid);
        }
        interrupt_nap();
    }
    return true;
}

static bool await_registration(struct session *session, pid_t pid)
{
    gint64 deadline = g_get_monotonic_time() + REGISTER_TIMEOUT;

    while (!session_sees(session, pid)) {
        if (g_get_monotonic_time() > deadline || interrupt_seen() ||
            !process_runs(pid)) {
            return record_fail(
                "process %d has not called the session daemon; it must be "
                "yours, unless you are root, and under dm_restrict it must "
                "have started after the daemon",
                pid);
        }
        interrupt_nap();
    }
    return true;
}

static bool spawn_command(struct recording *recording)
{
    g_autoptr(GError) error = NULL;

    /* After LTTng's usual 3 s, QEMU would start before large buffers exist. */
    g_setenv("LTTNG_UST_REGISTER_TIMEOUT", "30000", false);
    /* To find the QEMU that `xl create` or -daemonize leaves behind. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return g_spawn_async(NULL, recording->command, NULL,
                         G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                             G_SPAWN_CHILD_INHERITS_STDIN |
                             G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                         NULL, NULL, &recording->child, &error) ||
           record_fail("%s", error->message);
}

bool recording_start(struct recording *recording, const char *directory)
{
    pid_t pid = recording->options.pid;

    interrupt_catch();
    recording->options.directory = directory;
    recording->disk_reserve = MIN(free_bytes(directory) / 2, DISK_RESERVE);
    recording->followed = pid;
    if (!pid || await_provider(pid)) {
        recording->session = session_start(&recording->options);
    }
    recording->failed =
        !recording->session ||
        (pid && !await_registration(recording->session, pid)) ||
        !session_record_requests(recording->session) ||
        (!pid && (interrupt_seen() || !spawn_command(recording)));
    return !recording->failed;
}

static bool child_runs(struct recording *recording)
{
    int number = interrupt_take_for_child();
    int status;

    if (!recording->child) {
        return false;
    }
    if (number) {
        kill(recording->child, number);
    }
    if (waitpid(recording->child, &status, WNOHANG) == recording->child) {
        recording->child = 0;
        recording->child_status = WIFEXITED(status)
                                      ? WEXITSTATUS(status)
                                      : SIGNAL_STATUS_BASE + WTERMSIG(status);
    }
    return recording->child != 0;
}

static bool target_runs(struct recording *recording)
{
    if (child_runs(recording) ||
        (recording->followed && process_runs(recording->followed))) {
        return true;
    }
    recording->followed = recording->command ? process_adopted() : 0;
    if (recording->followed) {
        record_say("following process %d, which the command has left "
                   "running; Ctrl-C ends the recording",
                   recording->followed);
    }
    return recording->followed != 0;
}

static bool can_go_on(struct recording *recording)
{
    const char *directory = recording->options.directory;

    if (free_bytes(directory) < recording->disk_reserve) {
        return record_fail("stopping early: the disk of %s is nearly full",
                           directory);
    }
    return session_exists(recording->session) ||
           record_fail("the LTTng session, or its daemon, has gone");
}

bool recording_wait(struct recording *recording, gint64 deadline)
{
    while (!interrupt_seen() && target_runs(recording)) {
        GTimeSpan left;

        if (!can_go_on(recording)) {
            recording->failed = true;
            return false;
        }
        left = deadline - g_get_monotonic_time();
        if (left <= 0) {
            return true;
        }
        process_await_end(recording->child ? recording->child
                                           : recording->followed,
                          MIN(left, CHECK_INTERVAL));
    }
    return false;
}

int recording_finish(struct recording *recording)
{
    /* A failure to record is no reason to end somebody's guest. */
    bool stop_child =
        !recording->failed && !interrupt_seen() && child_runs(recording);

    if (stop_child) {
        kill(recording->child, SIGTERM);
    }
    /* Before waiting: the trace must survive a command that will not end. */
    child_runs(recording);
    if (recording->session && !session_finish(recording->session)) {
        recording->failed = true;
    }
    while (child_runs(recording)) {
        interrupt_nap();
    }
    if (recording->failed) {
        return EXIT_FAILURE;
    }
    return stop_child ? EXIT_SUCCESS : recording->child_status;
}
