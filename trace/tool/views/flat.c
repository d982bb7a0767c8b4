/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One row for each port. */
#include "format.h"
#include "table.h"
#include "views.h"

static struct figure percentile(const struct profile *profile,
                                const struct site *site, unsigned percent)
{
    return site->latency.samples
               ? format_time(profile,
                             histogram_percentile(&site->latency, percent))
               : (struct figure){ "-" };
}

/* The path that served most of the requests. */
static const char *usual_path(const struct profile *profile,
                              const struct site *site)
{
    const uint64_t *paths = site->paths;

    if (profile->info.format != TRACE_CTF) {
        return "-";
    }
    if (paths[DMIO_PATH_FALLBACK] >
        MAX(paths[DMIO_PATH_LOOP], paths[DMIO_PATH_BULK])) {
        return "fallback";
    }
    return paths[DMIO_PATH_LOOP] > paths[DMIO_PATH_BULK] ? "loop" : "bulk";
}

void print_flat(FILE *out, const struct profile *profile, unsigned rows)
{
    const GPtrArray *sites = profile->ranked_sites;
    struct table *table = table_new();

    table_columns(table, "Requests", "Share", "Time", "In QEMU", "p50", "p99",
                  "Bytes", "Misses", "<Path", "<Access", "<Name", NULL);
    for (guint i = 0; i < MIN(sites->len, rows); i++) {
        const struct site *site = sites->pdata[i];
        const struct cost *cost = &site->cost;

        table_cells(
            table, format_count(cost->requests).text,
            format_weight(profile, cost).text,
            format_time(profile, cost->time_ns).text, format_service(cost).text,
            percentile(profile, site, 50).text,
            percentile(profile, site, 99).text, format_count(cost->bytes).text,
            site->misses ? format_count(site->misses).text : "-",
            usual_path(profile, site), site->address, site->label, NULL);
    }
    table_print(table, out);
    print_rest(out, sites->len, rows, "port");
}
