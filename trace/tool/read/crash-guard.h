/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Babeltrace 2.0 meets some kinds of damage with an assertion, or divides by
 * zero.  Jumping out of the signal turns that into an error like any other.
 * Babeltrace's objects are then in no known state, and must be leaked.
 */
#ifndef TRACE_CRASH_GUARD_H
#define TRACE_CRASH_GUARD_H

#include <stdbool.h>

/* Returns false if @function crashed.  For one thread at a time. */
bool crash_guard_run(void (*function)(void *opaque), void *opaque);

/* Around calls back into our own code, whose faults must stay fatal. */
void crash_guard_pause(bool is_paused);

#endif
