/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Workloads made of other workloads, and what dmio aims for in each. */
#include "workload.h"

#define POLLING "dmio-poll-us=50"

/* Without a row here, a workload's target is "not slower". */
static const struct {
    const char *name;
    struct target target;
    bool in_demo;
} goals[] = {
    { "fw-cfg/insb", { .ratio = 500 }, true },
    { "fw-cfg/insb-vs-dma", { .ratio = 1 }, true },
    { "fw-cfg/insb-vs-dma-cold", { .ratio = 1 }, false },
    { "fw-cfg/insb-vs-empty", { METRIC_WALL, .ratio = 1 / 1.3 }, true },
    { "ide/insw", { .ratio = 40 }, false },
    { "ide/outsw", { .ratio = 40 }, false },
    { "ide/insw-multiple", { .ratio = 40 }, true },
    { "ide/outsw-multiple", { .ratio = 40 }, false },
    { "ide/atapi-insw", { .ratio = 40 }, false },
    { "dma/scattered", { METRIC_WALL, .ratio = 10, .met_by_7_2 = true }, true },
    { "port/outsb", { .ratio = 25 }, true },
    { "port/insb", { .ratio = 25 }, false },
    { "mmio/movs", { .ratio = 10 }, false },
    { "mmio/movs-in", { .ratio = 10 }, false },
    { "mmio/stos", { .ratio = 10 }, false },
    { "vga/movs", { .ratio = 10 }, true },
    { "vga/stos", { .ratio = 10 }, false },
    { "single/inb", { .ratio = 1 }, true },
    { "pci/read", { .ratio = 1 }, false },
    { "ring/vga", { .ratio = 1 }, false },
    { "cache/hit", { .ratio = 10 }, true },
    { "cache/hit-scaling", { .ratio = 1.8 }, true },
    { "cache/hit-64g", { .ratio = 5 }, false },
    { "cache/first-touch", { .ratio = 1 }, false },
    { "lock/1000", { .ratio = 50 }, false },
    { "lock/flat", { .ratio = 0.8 }, false },
    { "balloon/one-page", { .ratio = 10 }, true },
    { "idle/address-space", { METRIC_SIZE, .most = 1024 }, false },
    { "idle/memory", { METRIC_SIZE, .most = 1024 }, false },
    { "trace/on", { .ratio = 4 }, false },
    { "trace/idle", { .most = 1 }, false },
    { "poll/inb", { METRIC_WALL, .ratio = 4 }, true },
    { "poll/dma-scattered", { METRIC_WALL, .ratio = 1 }, false },
    { "poll/ide-insw", { METRIC_WALL, .ratio = 1 }, false },
};

/* What polling must not slow down. */
static const char *const beside_polling[] = {
    "dma/scattered",    "dma/scattered-write", "dma/contiguous",
    "ide/insw",         "ide/outsw",           "ide/insw-multiple",
    "ide/atapi-insw",   "fw-cfg/insb",         "vga/movs",
    "ring/vga",         "single/4-vcpus",      "single/32-vcpus",
    "balloon/one-page",
};

static struct job job_on(const char *workload, enum side side)
{
    return catalogue_get(workload)->jobs[side];
}

static struct workload *add_pair(const char *name, const char *summary,
                                 struct job a, struct job b)
{
    struct workload *workload = catalogue_add(name, summary, NULL, NULL, 0);

    workload->jobs[SIDE_A] = a;
    workload->jobs[SIDE_B] = b;
    return workload;
}

static void add_polled(const char *name, const char *summary,
                       const char *workload, enum side unpolled)
{
    struct job polled = job_on(workload, SIDE_B);

    polled.dmio_options = POLLING;
    add_pair(name, summary, job_on(workload, unpolled), polled)->target.metric =
        METRIC_WALL;
}

static void add_pairs(void)
{
    add_pair("cache/hit-scaling", "hits in one thread against two, both on B",
             job_on("cache/hit", SIDE_B),
             job_on("cache/hit-2-threads", SIDE_B));
    add_pair("lock/flat", "1 lock outstanding against 100000, both on B",
             job_on("lock/1", SIDE_B), job_on("lock/100000", SIDE_B));
    add_polled("poll/inb", "single/inb, with " POLLING " on B", "single/inb",
               SIDE_A);
    for (size_t i = 0; i < G_N_ELEMENTS(beside_polling); i++) {
        const char *workload = beside_polling[i];
        g_autofree char *name = g_strconcat("poll/", workload, NULL);
        g_autofree char *summary = g_strconcat(
            workload, " without polling against with it, both on B", NULL);

        g_strdelimit(name + strlen("poll/"), "/", '-');
        add_polled(name, summary, workload, SIDE_B);
    }
}

void add_targets(void)
{
    add_pairs();
    for (size_t i = 0; i < G_N_ELEMENTS(goals); i++) {
        struct workload *workload = catalogue_get(goals[i].name);
        uint64_t max_maps = workload->target.max_maps;

        workload->target = goals[i].target;
        workload->target.max_maps = max_maps;
        workload->in_targets = true;
        workload->in_demo = goals[i].in_demo;
    }
}
