/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "recording.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/wait.h>

#include "daemon.h"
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
        interrupt_sleep();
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
        interrupt_sleep();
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

static bool start_lttng(struct recording *recording)
{
    pid_t pid = recording->options.pid;

    if (!pid || await_provider(pid)) {
        recording->session = session_start(&recording->options);
    }
    return recording->session &&
           (!pid || await_registration(recording->session, pid)) &&
           session_record_requests(recording->session);
}

/* Xen's records stand alone, so LTTng's are added only where they can be had.
 */
static bool wants_lttng(const struct recording *recording)
{
    pid_t pid = recording->options.pid;

    if (!recording->uses_xen || recording->xen_only) {
        return !recording->uses_xen;
    }
    return (recording->command || (pid && !process_lacks_provider(pid))) &&
           daemon_is_available();
}

static bool start_xen(struct recording *recording)
{
    recording->xen = xen_recorder_start(&(struct xen_recorder_options){
        .directory = recording->options.directory,
        .domain = recording->domain,
        .buffer_mib = recording->options.buffer_mib,
        .sample_hz = recording->sample_hz,
    });
    return recording->xen;
}

bool recording_start(struct recording *recording, const char *directory)
{
    uint64_t room = free_bytes(directory);

    interrupt_catch();
    recording->options.directory = directory;
    recording->disk_reserve = MIN(room / 2, DISK_RESERVE);
    recording->options.most_bytes = room - recording->disk_reserve;
    recording->followed = recording->options.pid;
    /* Xen's recorder comes last, since it starts a thread and LTTng's forks. */
    recording->failed =
        (wants_lttng(recording) && !start_lttng(recording)) ||
        (recording->uses_xen && !start_xen(recording)) ||
        (recording->command && (interrupt_seen() || !spawn_command(recording)));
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

static bool domain_runs(struct recording *recording)
{
    unsigned domain = xen_recorder_domain(recording->xen);

    if (domain && domain != recording->announced_domain) {
        recording->announced_domain = domain;
        record_say(
            "recording domain %u from %s; Ctrl-C ends the recording", domain,
            recording->session ? "Xen's side and through LTTng" : "Xen's side");
    }
    return domain;
}

static bool target_runs(struct recording *recording)
{
    if (recording->xen) {
        return child_runs(recording) || domain_runs(recording);
    }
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

static bool disk_has_room(const struct recording *recording)
{
    const char *directory = recording->options.directory;

    return free_bytes(directory) >= recording->disk_reserve ||
           record_fail("stopping early: the disk of %s is nearly full",
                       directory);
}

static bool can_go_on(struct recording *recording)
{
    if (!disk_has_room(recording)) {
        return false;
    }
    if (recording->xen && xen_recorder_failed(recording->xen)) {
        return false;
    }
    return !recording->session || session_is_recording(recording->session) ||
           record_fail("the LTTng session has stopped, or a daemon has gone");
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
                          : recording->xen ? 0
                                           : recording->followed,
                          MIN(left, CHECK_INTERVAL));
    }
    return false;
}

static void finish_sources(struct recording *recording)
{
    uint64_t lttng_lost = 0, xen_lost = 0;

    if (recording->xen &&
        !xen_recorder_finish(recording->xen, &recording->exits, &xen_lost)) {
        recording->failed = true;
    }
    if (recording->session &&
        !session_finish(recording->session, &lttng_lost)) {
        recording->failed = true;
    }
    /* LTTng does not tell us when it fails to write. */
    if (!recording->failed && !disk_has_room(recording)) {
        recording->failed = true;
    }
    recording->lost = lttng_lost + xen_lost;
    if (recording->lost) {
        record_say("%" PRIu64 " events were lost; use a faster disk or a "
                   "larger --buffer-size%s",
                   recording->lost,
                   xen_lost ? ", which Xen takes only after a reboot" : "");
    }
}

int recording_finish(struct recording *recording)
{
    /* A failure to record is no reason to end somebody's guest. */
    bool stop_child =
        !recording->failed && !interrupt_seen() && child_runs(recording);

    if (stop_child) {
        kill(recording->child, SIGTERM);
    }
    /* The trace is closed before the wait, since the command may not end. */
    child_runs(recording);
    finish_sources(recording);
    while (child_runs(recording)) {
        interrupt_sleep();
    }
    if (recording->failed) {
        return EXIT_FAILURE;
    }
    return stop_child ? EXIT_SUCCESS : recording->child_status;
}
