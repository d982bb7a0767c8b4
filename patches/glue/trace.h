/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The dmio-trace machine property.  All calls need the BQL. */
#ifndef XEN_DMIO_TRACE_H
#define XEN_DMIO_TRACE_H

void xen_dmio_trace_add_properties(ObjectClass *oc);

/*
 * Loads the provider if the command line asked for it, and exits on failure.
 * Call it while the machine is set up: after -daemonize has forked, which the
 * tracer's threads would not survive, and before the chroot.
 */
void xen_dmio_trace_start(void);

/* For trace.c: reports names from now on when they change. */
void xen_dmio_trace_watch_names(void);
/* For trace.c: reports all current names. */
void xen_dmio_trace_dump_names(void);

#endif
