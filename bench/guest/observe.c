/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What QEMU has asked of the hypervisor and of the kernel. */
#include "internal.h"

uint64_t guest_counter(const Guest *guest, enum domain_counter counter)
{
    return guest->domain->counters[counter];
}

uint64_t guest_requests(const Guest *guest)
{
    return guest->requests;
}

uint64_t guest_service_ns(const Guest *guest)
{
    return guest->service_ns;
}

static GArray *take_log(Guest *guest, struct domain_log *log, const char *name)
{
    GArray *events = g_array_new(false, false, sizeof(struct domain_event));
    /* Pairs with the store in the stand-in's log_event(). */
    unsigned written = log->written;

    if (log->overflowed) {
        guest_fail(guest, "overflowed the log of %s; take it more often", name);
    }
    for (unsigned next = log->taken; next != written; next++) {
        g_array_append_val(events, log->events[next % DOMAIN_LOG_SIZE]);
    }
    log->taken = written;
    return events;
}

GArray *guest_take_interrupts(Guest *guest)
{
    return take_log(guest, &guest->domain->interrupts, "interrupts");
}

bool guest_took_pci_interrupt(Guest *guest)
{
    g_autoptr(GArray) events = guest_take_interrupts(guest);

    for (unsigned i = 0; i < events->len; i++) {
        const struct domain_event *event =
            &g_array_index(events, struct domain_event, i);

        if (event->kind == EVENT_PCI_INTX && event->value) {
            return true;
        }
    }
    return false;
}

unsigned guest_isa_edges(const Guest *guest, unsigned line)
{
    return guest->domain->isa_edges[line];
}

bool guest_wait_isa_edge(Guest *guest, unsigned line, unsigned seen)
{
    return guest_await_change(guest, &guest->domain->isa_edges[line], seen,
                              &guest->domain->isa_sleeping, "an interrupt");
}

void guest_log_dirty(Guest *guest, bool on)
{
    guest_qmp_run(guest, "xen-set-global-dirty-log",
                  on ? "{\"enable\": true}" : "{\"enable\": false}");
}

static int compare_gfns(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

    return (a > b) - (a < b);
}

GArray *guest_take_dirty(Guest *guest)
{
    g_autoptr(GArray) log =
        take_log(guest, &guest->domain->dirty, "dirty pages");
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GArray *gfns = g_array_new(false, false, sizeof(uint64_t));

    for (unsigned i = 0; i < log->len; i++) {
        struct domain_event *run = &g_array_index(log, struct domain_event, i);

        for (uint64_t gfn = run->which; gfn < run->which + run->value; gfn++) {
            if (g_hash_table_add(seen, GSIZE_TO_POINTER(gfn))) {
                g_array_append_val(gfns, gfn);
            }
        }
    }
    g_array_sort(gfns, compare_gfns);
    return gfns;
}

static GStrv proc_lines(Guest *guest, const char *name)
{
    g_autofree char *path =
        g_strdup_printf("/proc/%d/%s", (int)guest_qemu_pid(guest), name);
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;

    if (!g_file_get_contents(path, &text, NULL, &error)) {
        guest_fail(guest, "%s", error->message);
    }
    return g_strsplit(text ? text : "", "\n", -1);
}

uint64_t guest_qemu_memory(Guest *guest, const char *field)
{
    g_auto(GStrv) lines = proc_lines(guest, "status");
    size_t length = strlen(field);

    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, field) && (*line)[length] == ':') {
            return g_ascii_strtoull(*line + length + 1, NULL, 10) * KiB;
        }
    }
    guest_fail(guest, "has no %s in its /proc status", field);
    return 0;
}

bool guest_frame_is_mapped(Guest *guest, const uint8_t *frame)
{
    g_auto(GStrv) lines = proc_lines(guest, "maps");
    uint64_t wanted = frame - guest->files[FILE_FRAMES].data;

    for (char **line = lines; *line; line++) {
        uint64_t start, end, offset;
        char *next;

        if (!strstr(*line, "memfd:dmio-frames")) {
            continue;
        }
        start = g_ascii_strtoull(*line, &next, 16);
        end = g_ascii_strtoull(next + 1, &next, 16);
        offset = g_ascii_strtoull(next + strlen(" rw-s "), NULL, 16);
        if (wanted - offset < end - start) {
            return true;
        }
    }
    return false;
}
