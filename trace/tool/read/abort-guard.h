/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Babeltrace 2.0 meets some kinds of damage with an assertion.  POSIX lets a
 * program jump out of abort(), which turns that into an error like any other.
 * Babeltrace's objects are then in no known state, and must be leaked.
 */
#ifndef TRACE_ABORT_GUARD_H
#define TRACE_ABORT_GUARD_H

#include <stdbool.h>

/* Returns false if @function aborted.  For one thread at a time. */
bool abort_guard_run(void (*function)(void *opaque), void *opaque);

/* Around calls back into our own code, whose assertions must stay fatal. */
void abort_guard_pause(bool is_paused);

#endif
