/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ways to show a profile.  @rows limits each list. */
#ifndef TRACE_VIEWS_H
#define TRACE_VIEWS_H

#include <stdio.h>

#include "compare.h"
#include "profile.h"

/* What the trace is, and its warnings. */
void print_summary(FILE *out, const struct profile *profile);

/* As @rows: the dearest loops, and the dearest of each other kind. */
#define USUAL_LOOPS 0

void print_loops(FILE *out, const struct profile *profile, unsigned rows);
void print_flat(FILE *out, const struct profile *profile, unsigned rows);
void print_graph(FILE *out, const struct profile *profile, unsigned rows);
void print_tree(FILE *out, const struct profile *profile, unsigned rows);
void print_comparison(FILE *out, const struct comparison *comparison,
                      unsigned rows);

void print_folded(FILE *out, const struct profile *profile);
void print_callgrind(FILE *out, const struct profile *profile);

/* Says that a list of @count goes on beyond @rows, if it does. */
void print_rest(FILE *out, unsigned count, unsigned rows, const char *noun);

const char *trace_format_name(enum trace_format format);

#endif
