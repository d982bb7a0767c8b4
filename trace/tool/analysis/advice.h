/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What removing a loop would save, and how.
 *
 * A request costs its service time and one round trip; what else lies between
 * requests is the guest's own work or waiting, and would stay.  Where the
 * service time is unknown, a string or an invalidation is taken to be all cost.
 */
#ifndef TRACE_ADVICE_H
#define TRACE_ADVICE_H

#include "profile.h"

enum remedy {
    REMEDY_NONE,
    REMEDY_FW_CFG_DMA,
    REMEDY_QEMU_SERIES,
    REMEDY_XEN_SERIES,
    REMEDY_DISK_DMA,
    REMEDY_CONSOLE,
    REMEDY_POLLING,
    REMEDIES,
};

struct remedy_text {
    const char *id; /* for JSON */
    const char *name;
    const char *how;
};

extern const struct remedy_text remedy_texts[REMEDIES];

struct advice {
    uint64_t saving_ns;
    enum remedy remedy;
};

struct advice advise(const struct profile *profile, const struct loop *loop);

/* What one remedy would do for the whole trace, inside loops and outside. */
struct prospect {
    enum remedy remedy;
    uint64_t requests;
    uint64_t saving_ns; /* at most */
};

/* Fills in the remedies that apply, the best first.  Returns their number. */
unsigned list_prospects(const struct profile *profile,
                        struct prospect prospects[REMEDIES]);

#endif
