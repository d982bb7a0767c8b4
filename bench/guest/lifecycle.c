/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Starting, stopping and restoring QEMU, and noticing that it has gone. */
#include "internal.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define OUTPUT_SHOWN 2000

void guest_host_failure(const char *what)
{
    g_printerr("%s: %s: %s\n", g_get_prgname(), what, g_strerror(errno));
    exit(EXIT_FAILURE);
}

static char *output_from(Guest *guest, off_t start)
{
    off_t size = lseek(guest->output_fd, 0, SEEK_END) - start;
    char *text = g_malloc0(size + 1);

    if (pread(guest->output_fd, text, size, start) < 0) {
        guest_host_failure("QEMU's output");
    }
    return text;
}

char *guest_qemu_output(Guest *guest)
{
    return output_from(guest, 0);
}

static void kill_qemu(Guest *guest)
{
    if (!guest->child) {
        return;
    }
    if (guest->domain->qemu_pid) {
        kill(guest->domain->qemu_pid, SIGKILL);
    }
    kill(guest->child, guest->config.wrapper ? SIGTERM : SIGKILL);
    waitpid(guest->child, NULL, 0);
    guest->child = 0;
}

void guest_fail(Guest *guest, const char *format, ...)
{
    off_t printed = lseek(guest->output_fd, 0, SEEK_END);
    g_autofree char *cause = NULL;
    g_autofree char *output = NULL;
    va_list args;

    if (guest->error) {
        return;
    }
    va_start(args, format);
    cause = g_strdup_vprintf(format, args);
    va_end(args);
    output = g_strchomp(output_from(guest, MAX(printed - OUTPUT_SHOWN, 0)));
    guest->error = g_strdup_printf("%s: %s%s%s", guest->config.qemu, cause,
                                   *output ? "; it printed:\n" : "", output);
    kill_qemu(guest);
    if (!guest->config.may_fail) {
        g_printerr("%s: %s\n", g_get_prgname(), guest->error);
        exit(EXIT_FAILURE);
    }
}

const char *guest_error(const Guest *guest)
{
    return guest->error;
}

/* The QMP socket tells even of a QEMU that is not our child (-daemonize). */
static bool qemu_has_gone(Guest *guest, int wait_ms)
{
    struct pollfd socket = { .fd = guest->qmp_fd };

    return poll(&socket, 1, wait_ms) > 0;
}

/* Returns NULL after a clean exit, or else what happened. */
static char *reap(Guest *guest)
{
    int status = 0;

    waitpid(guest->child, &status, 0);
    guest->child = 0;
    if (WIFSIGNALED(status)) {
        return g_strdup_printf("died of signal %d (%s)", WTERMSIG(status),
                               g_strsignal(WTERMSIG(status)));
    }
    return status
               ? g_strdup_printf("exited with status %d", WEXITSTATUS(status))
               : NULL;
}

bool guest_may_go_on(Guest *guest, uint64_t since_ns, const char *awaited)
{
    if (guest->error) {
        return false;
    }
    if (qemu_has_gone(guest, 0)) {
        g_autofree char *fate = guest->child ? reap(guest) : NULL;

        guest_fail(guest, "%s before %s", fate ? fate : "exited", awaited);
    } else if ((now_ns() - since_ns) / 1000000000 >= guest->config.timeout_s) {
        guest_fail(guest, "timed out after %u s before %s",
                   guest->config.timeout_s, awaited);
    }
    return !guest->error;
}

bool guest_await_change(Guest *guest, atomic_uint *word, unsigned seen,
                        atomic_uint *sleeping, const char *awaited)
{
    static const struct timespec nap = { .tv_nsec = 20000000 };
    uint64_t since_ns = now_ns();

    for (unsigned spins = 1; *word == seen; spins++) {
        if (spins % 64 == 0 &&
            now_ns() - since_ns > guest->config.spin_us * UINT64_C(1000)) {
            break;
        }
#if defined(__x86_64__) || defined(__i386__)
        __builtin_ia32_pause();
#endif
    }
    while (*word == seen) {
        /* Announce, then check word. Pairs with xenevtchn_notify(). */
        *sleeping = true;
        syscall(SYS_futex, word, FUTEX_WAIT, seen, &nap, NULL, 0);
        *sleeping = false;
        if (*word == seen && !guest_may_go_on(guest, since_ns, awaited)) {
            return false;
        }
    }
    return true;
}

/* QEMU enables its server once when it creates it, and again when it runs. */
static bool launch(Guest *guest, int incoming_fd)
{
    struct domain *domain = guest->domain;
    atomic_uint sleeping;

    domain->qemu_pid = 0;
    domain->times_enabled = 0;
    domain->claim_count = 0;
    domain->vram_pages = 0;
    domain->counters[COUNT_BYTES_MAPPED] = 0;
    domain->counters[COUNT_GRANTS_MAPPED] = 0;
    if (!guest_spawn(guest, incoming_fd)) {
        return false;
    }
    for (unsigned seen = 0; seen < 2; seen++) {
        if (!guest_await_change(guest, &domain->times_enabled, seen, &sleeping,
                                "its Xen machine ran")) {
            return false;
        }
    }
    return guest_qmp_run(guest, "qmp_capabilities", NULL);
}

Guest *guest_start(const struct guest_config *config)
{
    Guest *guest = g_new0(Guest, 1);
    struct guest_config *own = &guest->config;

    *own = *config;
    own->machine = own->machine ? own->machine : "xenfv";
    own->ram = own->ram ? own->ram : 64 * MiB;
    own->backing = own->backing ? own->backing : own->ram;
    own->vcpus = own->vcpus ? own->vcpus : 1;
    own->spin_us = own->spin_us ? own->spin_us : 20;
    own->timeout_s = own->timeout_s ? own->timeout_s : 60;
    g_assert(own->qemu && own->vcpus <= DOMAIN_MAX_VCPUS);

    guest->max_rep = GUEST_MAX_REP;
    guest->qmp_fd = -1;
    guest->qmp_input = g_string_new(NULL);
    guest->output_fd = memfd_create("dmio-output", MFD_CLOEXEC);
    if (guest->output_fd < 0 || fcntl(guest->output_fd, F_SETFL, O_APPEND)) {
        guest_host_failure("QEMU's output");
    }
    guest_create_domain(guest);
    launch(guest, -1);
    return guest;
}

bool guest_stop(Guest *guest)
{
    static const char quit[] = "{\"execute\": \"quit\"}\n";
    g_autofree char *fate = NULL;

    if (!guest->child) {
        return !guest->error;
    }
    /* QEMU may exit before it answers, so only its exit counts. */
    send(guest->qmp_fd, quit, strlen(quit), MSG_NOSIGNAL);
    if (!qemu_has_gone(guest, guest->config.timeout_s * 1000)) {
        guest_fail(guest, "did not quit in %u s", guest->config.timeout_s);
        return false;
    }
    fate = reap(guest);
    if (fate) {
        guest_fail(guest, "%s at shutdown", fate);
    }
    return !guest->error;
}

void guest_free(Guest *guest)
{
    guest_stop(guest);
    guest_destroy_domain(guest);
    close(guest->output_fd);
    close(guest->qmp_fd);
    g_string_free(guest->qmp_input, true);
    g_clear_pointer(&guest->symbols, g_hash_table_unref);
    g_free(guest->error);
    g_free(guest);
}

/* A new ioreq server starts with no events and with every port open. */
static void reset_events(struct domain *domain)
{
    struct pollfd events = { .fd = domain->event_read_fd, .events = POLLIN };
    uint32_t port;

    while (poll(&events, 1, 0) > 0 &&
           read(events.fd, &port, sizeof(port)) > 0) {
    }
    for (port = 0; port < G_N_ELEMENTS(domain->ports); port++) {
        domain->ports[port].state = PORT_OPEN;
    }
}

bool guest_restore(Guest *guest, const char *qemu)
{
    int state = memfd_create("dmio-state", MFD_CLOEXEC);
    g_autofree char *arguments = g_strdup_printf(
        "{\"filename\": \"/proc/%d/fd/%d\"}", (int)getpid(), state);

    if (state < 0) {
        guest_host_failure("saved state");
    }
    if (guest_qmp_run(guest, "stop", NULL) &&
        guest_qmp_run(guest, "xen-save-devices-state", arguments) &&
        guest_stop(guest)) {
        close(guest->qmp_fd);
        g_string_truncate(guest->qmp_input, 0);
        g_clear_pointer(&guest->symbols, g_hash_table_unref);
        reset_events(guest->domain);
        guest->config.qemu = qemu;
        launch(guest, state);
    }
    close(state);
    return !guest->error;
}

pid_t guest_qemu_pid(const Guest *guest)
{
    return guest->domain->qemu_pid;
}
