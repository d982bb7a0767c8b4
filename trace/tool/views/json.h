/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Profiles as JSON; docs/reports.md describes the members. */
#ifndef TRACE_JSON_H
#define TRACE_JSON_H

#include "compare.h"

/* Rises when a member changes its meaning or goes. */
#define JSON_FORMAT 1

/* Each returns a new string. */
char *profile_to_json(const struct profile *profile, bool with_edges);
char *comparison_to_json(const struct comparison *comparison);
char *string_to_json(const char *text);

#endif
