/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "xen-filter.h"

static bool wants_owner(const struct xen_filter *filter, uint32_t owner)
{
    return filter->wants(filter->opaque, xen_owner_domain(owner));
}

/* Any loss may have hit the guest, but another guest is not named in it. */
static void keep_loss(struct xen_filter *filter, struct xen_filter_cpu *cpu,
                      const struct xen_record *record, GArray *kept)
{
    uint32_t words[XEN_LOST_WORDS];

    memcpy(words, record->words, sizeof(words));
    filter->lost += words[0];
    cpu->runs_guest = wants_owner(filter, xen_lost_owner(record));
    if (!cpu->runs_guest) {
        words[1] = XEN_IDLE_DOMAIN;
    }
    cpu->has_had_owner = true;
    xen_record_append(kept, XEN_LOST, record->tsc, words, XEN_LOST_WORDS);
}

/* The scheduler's records name a vCPU.  Those of HVM belong to the last one. */
static bool is_wanted(struct xen_filter *filter, struct xen_filter_cpu *cpu,
                      const struct xen_record *record)
{
    uint32_t event = record->event & ~(XEN_WIDE | XEN_NESTED);
    bool wanted;

    if (xen_is_hvm(record)) {
        filter->exits +=
            cpu->runs_guest && (event == XEN_EXIT || event == XEN_SVM_EXIT);
        return cpu->runs_guest;
    }
    if (record->event == XEN_STILL_RUNNING && record->count) {
        cpu->runs_guest = wants_owner(filter, record->words[0]);
        return cpu->runs_guest;
    }
    if (!xen_is_runstate(record)) {
        return false;
    }
    wanted = wants_owner(filter, record->words[0]);
    if (xen_new_state(record) == XEN_RUNNING) {
        cpu->runs_guest = wanted;
    } else if (xen_old_state(record) == XEN_RUNNING) {
        cpu->runs_guest = false;
    }
    return wanted;
}

/*
 * xenalyze gives up if a vCPU moves to a CPU that nobody was seen to leave.  So
 * the first one to make way for the guest is kept, under the idle vCPU's name.
 */
static void keep_first_switch(struct xen_filter_cpu *cpu,
                              const struct xen_record *record, GArray *kept)
{
    uint32_t idle = xen_owner(XEN_IDLE_DOMAIN, cpu->number);

    if (!cpu->has_had_owner && cpu->runs_guest && xen_is_runstate(record)) {
        xen_record_append(kept, xen_runstate_event(XEN_RUNNING, XEN_RUNNABLE),
                          record->tsc, &idle, 1);
    }
    cpu->has_had_owner |=
        cpu->runs_guest ||
        (xen_is_runstate(record) && xen_old_state(record) == XEN_RUNNING);
}

void xen_filter_run(struct xen_filter *filter, struct xen_filter_cpu *cpu,
                    const uint32_t *at, const uint32_t *end, GArray *kept)
{
    struct xen_record record;

    for (const uint32_t *next; (next = xen_record_parse(at, end, &record));
         at = next) {
        filter->newest_tsc = MAX(filter->newest_tsc, record.tsc);
        if (record.event == XEN_LOST && record.count == XEN_LOST_WORDS) {
            keep_loss(filter, cpu, &record, kept);
        } else if (is_wanted(filter, cpu, &record)) {
            keep_first_switch(cpu, &record, kept);
            g_array_append_vals(kept, at, next - at);
        }
    }
}
