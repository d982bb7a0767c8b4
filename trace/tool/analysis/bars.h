/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a guest has put its PCI devices, learnt from its config writes. */
#ifndef TRACE_BARS_H
#define TRACE_BARS_H

#include "ranges.h"
#include "sites.h"

#define MAX_BARS 128

struct bars {
    unsigned count;
    struct bar {
        uint64_t config_addr;
        uint8_t type;
        struct range range;
    } all[MAX_BARS];
};

/* Takes any write to config space.  Returns whether it moved a BAR. */
bool bars_watch(struct bars *bars, struct sites *sites,
                const struct dmio_trace_request *write);

const struct range *bars_find(const struct bars *bars, uint8_t type,
                              uint64_t addr);

/* "PCI 00:01.1 IDE", then @suffix.  The result is interned. */
const char *pci_function_name(struct sites *sites, uint32_t sbdf,
                              const char *suffix);

#endif
