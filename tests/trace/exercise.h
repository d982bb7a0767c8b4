/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Takes any bytes through a reader, the analysis and, at times, every view. */
#ifndef TEST_TRACE_EXERCISE_H
#define TEST_TRACE_EXERCISE_H

#include "profile.h"

/* Aborts unless each request and nanosecond is counted exactly once. */
void check_profile(const struct profile *profile);

/*
 * For TRACE_CTF the bytes are the metadata, a NUL and one stream.  Returns
 * whether they were read; a refusal must give a reason.
 */
bool exercise(enum trace_format format, const uint8_t *data, size_t size);

#endif
