/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How the recording commands fail, and what they say. */
#ifndef DMIO_RECORD_MESSAGE_H
#define DMIO_RECORD_MESSAGE_H

#include <glib.h>
#include <stdbool.h>

#define RECORD_EXIT_USAGE 2

/* Prints a line on standard error. */
void record_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The same, as an expression that is false. */
#define record_fail(...) (record_say(__VA_ARGS__), false)

#endif
