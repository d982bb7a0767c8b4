/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What record and top share: the sources of events, and the target. */
#ifndef DMIO_RECORD_RECORDING_H
#define DMIO_RECORD_RECORDING_H

#include <stdint.h>

#include "session.h"
#include "xen-recorder.h"

struct recording {
    struct session_options options;
    /* With Xen, LTTng joins in only if QEMU and the host have it. */
    gboolean uses_xen, xen_only;
    char **command;  /* to run, unless a process or a domain is given */
    unsigned domain; /* from --domain, or 0 */
    unsigned sample_hz;

    struct session *session;
    struct xen_recorder *xen;
    GPid child; /* while it runs */
    int child_status;
    pid_t followed; /* options.pid, or a QEMU that the command left behind */
    unsigned announced_domain;
    uint64_t disk_reserve; /* bytes to leave free */
    bool failed;

    /* recording_finish() sets these. */
    uint64_t lost;  /* LTTng's events and Xen's records */
    uint64_t exits; /* that Xen's side has recorded */
};

/*
 * Parses the options that choose what to record, and the command's own.
 * Returns 0, or the status to exit with.
 */
int recording_parse(struct recording *recording, int argc, char **argv,
                    const char *summary, const GOptionEntry *entries);

/* This leaves its result alone if text is NULL. */
bool recording_parse_seconds(const char *option, const char *text,
                             GTimeSpan *span);

/* Call recording_finish() whether it works or not. */
bool recording_start(struct recording *recording, const char *directory);

/* True once the monotonic deadline has come; false if all is over before. */
bool recording_wait(struct recording *recording, gint64 deadline);

/* Ends the command, if it runs, and the session.  Returns the exit status. */
int recording_finish(struct recording *recording);

#endif
