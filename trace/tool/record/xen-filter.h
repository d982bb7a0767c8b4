/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the records of one guest, since Xen traces all domains or none. */
#ifndef DMIO_RECORD_XEN_FILTER_H
#define DMIO_RECORD_XEN_FILTER_H

#include "records.h"

struct xen_filter {
    bool (*wants)(void *opaque, uint16_t domain);
    void *opaque;
    uint64_t lost, exits;
    uint64_t newest_tsc; /* of any domain's records */
};

/* What the filter knows of one CPU between calls.  The flags start as false. */
struct xen_filter_cpu {
    uint16_t number;
    bool runs_guest;
    bool has_had_owner; /* among the records that were kept */
};

/* Appends the guest's records among one CPU's to @kept, an array of words. */
void xen_filter_run(struct xen_filter *filter, struct xen_filter_cpu *cpu,
                    const uint32_t *at, const uint32_t *end, GArray *kept);

#endif
