/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The perf counters that LTTng can store with each event. */
#ifndef DMIO_RECORD_COUNTERS_H
#define DMIO_RECORD_COUNTERS_H

#include <glib.h>

#define COUNTERS_DEFAULT "instructions,cycles,branches"

/*
 * Returns a struct lttng_event_context for each counter in a comma-separated
 * list that works here, and says which do not.  NULL if a name is unknown.
 */
GArray *counters_choose(const char *list);

#endif
