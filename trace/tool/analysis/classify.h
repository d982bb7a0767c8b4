/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Says in words what a loop is, once it has been found. */
#ifndef TRACE_CLASSIFY_H
#define TRACE_CLASSIFY_H

#include "loops.h"

/* Sets the kind, the subject and the title, from the loop's first run. */
void classify_loop(struct loop *loop);

const char *loop_kind_name(enum loop_kind kind);

/* "read 0x3fd, write 0x3f8"; an inner loop stands in brackets. */
char *loop_describe_body(const struct loops *loops, const struct loop *loop);

/* Equal for the same loop in two traces, on any vCPU. */
char *loop_identity(const struct loop *loop);

#endif
