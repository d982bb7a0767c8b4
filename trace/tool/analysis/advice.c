/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "advice.h"

#include <stdlib.h>

#define NEGLIGIBLE_PART 10

const struct remedy_text remedy_texts[REMEDIES] = {
    [REMEDY_FW_CFG_DMA] = { "fw-cfg-dma", "fw_cfg DMA",
                            "QEMU 10.0 offers it on Xen; on 7.2, dmio's QEMU "
                            "series makes each request one copy" },
    [REMEDY_QEMU_SERIES] = { "qemu-series", "dmio's QEMU series",
                             "serves a string in one pass, and invalidates "
                             "only live mappings" },
    [REMEDY_XEN_SERIES] = { "xen-series", "dmio's Xen series",
                            "spares accesses to the PCI address latch their "
                            "round trip" },
    [REMEDY_DISK_DMA] = { "disk-dma", "disk DMA",
                          "let the guest use bus-master DMA, AHCI or a PV "
                          "disk" },
    [REMEDY_CONSOLE] = { "console", "less console output",
                         "boot quietly, or use the PV console" },
    [REMEDY_POLLING] = { "polling", "polling in QEMU",
                         "-machine dmio-poll-us=N shortens each round trip, if "
                         "QEMU has a CPU to itself" },
};

static uint64_t round_trips_ns(const struct profile *profile,
                               const struct cost *cost)
{
    return MIN((cost->requests - cost->posted) * profile->round_trip_ns,
               cost->time_ns - cost->service_ns);
}

static bool is_invalidation(const struct leaf *leaf)
{
    return leaf->site->key.type == TRACE_INVALIDATE;
}

static uint64_t removable_ns(const struct profile *profile,
                             const struct leaf *leaf)
{
    const struct cost *cost = &leaf->cost;

    if (!cost_is_measured(cost) && (cost->strings || is_invalidation(leaf))) {
        return cost->time_ns;
    }
    return cost->service_ns + round_trips_ns(profile, cost);
}

static bool writes_to_console(const struct site *site)
{
    return site && site->role == ROLE_CONSOLE_DATA &&
           site->key.access == ACCESS_WRITE;
}

static enum remedy find_remedy(const struct profile *profile,
                               const struct loop *loop, const struct leaf *leaf)
{
    const struct site *site = leaf->site;
    bool waits = leaf->cost.requests > leaf->cost.posted;

    if (site->role == ROLE_FW_CFG_DATA) {
        return REMEDY_FW_CFG_DMA;
    }
    if (leaf->cost.slow_strings > leaf->cost.strings / 2 ||
        is_invalidation(leaf)) {
        /* Only a patched QEMU writes CTF. */
        return profile->info.format == TRACE_CTF ? REMEDY_NONE
                                                 : REMEDY_QEMU_SERIES;
    }
    if (site->role == ROLE_PCI_LATCH) {
        return leaf->cost.posted ? REMEDY_NONE : REMEDY_XEN_SERIES;
    }
    if (site->role == ROLE_DISK_DATA) {
        return REMEDY_DISK_DMA;
    }
    if (writes_to_console(site) ||
        (writes_to_console(loop->subject) &&
         g_strcmp0(site->family, loop->subject->family) == 0)) {
        return REMEDY_CONSOLE;
    }
    /* A guest that waits for a device would only ask more often. */
    return waits && loop->kind != LOOP_POLLING ? REMEDY_POLLING : REMEDY_NONE;
}

static uint64_t remedy_saving_ns(const struct profile *profile,
                                 enum remedy remedy, const struct leaf *leaf)
{
    switch (remedy) {
    case REMEDY_QEMU_SERIES:
        return removable_ns(profile, leaf) -
               round_trips_ns(profile, &leaf->cost);
    case REMEDY_POLLING:
        return round_trips_ns(profile, &leaf->cost);
    default:
        return removable_ns(profile, leaf);
    }
}

static void add_prospects(const struct profile *profile,
                          const struct loop *loop,
                          struct prospect prospects[REMEDIES])
{
    for (guint i = 0; i < loop->leaves->len; i++) {
        const struct leaf *leaf = &g_array_index(loop->leaves, struct leaf, i);
        enum remedy remedy = find_remedy(profile, loop, leaf);

        if (remedy != REMEDY_NONE && leaf->cost.requests) {
            prospects[remedy].remedy = remedy;
            prospects[remedy].requests += leaf->cost.requests;
            prospects[remedy].saving_ns +=
                remedy_saving_ns(profile, remedy, leaf);
        }
    }
}

static int compare_prospects(const void *first, const void *second)
{
    const struct prospect *a = first, *b = second;

    if (a->saving_ns != b->saving_ns) {
        return compare_descending(a->saving_ns, b->saving_ns);
    }
    return a->requests != b->requests
               ? compare_descending(a->requests, b->requests)
               : (int)a->remedy - (int)b->remedy;
}

struct advice advise(const struct profile *profile, const struct loop *loop)
{
    struct prospect prospects[REMEDIES] = { 0 };
    struct advice advice = { 0 };

    for (guint i = 0; i < loop->leaves->len; i++) {
        advice.saving_ns +=
            removable_ns(profile, &g_array_index(loop->leaves, struct leaf, i));
    }
    add_prospects(profile, loop, prospects);
    qsort(prospects, REMEDIES, sizeof(*prospects), compare_prospects);
    advice.remedy = prospects[0].remedy;
    /* Polling helps nearly any loop a little; a specific remedy says more. */
    if (advice.remedy == REMEDY_POLLING &&
        (prospects[1].requests ||
         prospects[0].saving_ns < advice.saving_ns / NEGLIGIBLE_PART)) {
        advice.remedy = prospects[1].remedy;
    }
    return advice;
}

unsigned list_prospects(const struct profile *profile,
                        struct prospect prospects[REMEDIES])
{
    unsigned count = 0;

    for (int i = 0; i < REMEDIES; i++) {
        prospects[i] = (struct prospect){ 0 };
    }
    for (guint i = 0; i < profile->ranked_loops->len; i++) {
        add_prospects(profile, profile->ranked_loops->pdata[i], prospects);
    }
    qsort(prospects, REMEDIES, sizeof(*prospects), compare_prospects);
    while (count < REMEDIES &&
           (profile->info.timed ? prospects[count].saving_ns
                                : prospects[count].requests)) {
        count++;
    }
    return count;
}
