/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells on standard error how far a long read has come. */
#ifndef TRACE_PROGRESS_H
#define TRACE_PROGRESS_H

#include <stdint.h>

void progress_begin(void);
/* Suits struct observer, and ignores @opaque. */
void progress_update(void *opaque, double fraction, uint64_t requests);
void progress_end(void);

#endif
