/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Numbers for people.  The results are values, so they need no freeing. */
#ifndef TRACE_FORMAT_H
#define TRACE_FORMAT_H

#include "profile.h"

struct figure {
    char text[40];
};

struct figure format_count(uint64_t count); /* 8,251,328 */
struct figure format_duration(uint64_t ns); /* 21.5 s */
struct figure format_moment(uint64_t ns);   /* 28.671 s */
struct figure format_share(uint64_t part, uint64_t whole);

/* These give "-" for what the trace does not tell. */
struct figure format_time(const struct profile *profile, uint64_t ns);
struct figure format_service(const struct cost *cost);
struct figure format_between(const struct cost *cost);

/* The cost's share of the profile, by time or else by requests. */
struct figure format_weight(const struct profile *profile,
                            const struct cost *cost);

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
