/* SPDX-License-Identifier: GPL-2.0-or-later */
/* dmio-trace diff, as text. */
#include "format.h"
#include "table.h"
#include "views.h"

static void add_pair(struct table *table, uint64_t a, uint64_t b,
                     struct figure (*format)(uint64_t))
{
    g_autofree char *change =
        a == b ? g_strdup("0")
               : g_strconcat(b > a ? "+" : "-",
                             format(b > a ? b - a : a - b).text, NULL);

    table_cells(table, format(a).text, format(b).text, change, NULL);
}

static void add_row(struct table *table, bool timed, const char *name,
                    const struct cost *a, const struct cost *b)
{
    if (timed) {
        add_pair(table, a->time_ns, b->time_ns, format_duration);
        table_cells(table, format_service(a).text, format_service(b).text,
                    NULL);
    }
    add_pair(table, a->requests, b->requests, format_count);
    table_cells(table, name, NULL);
}

static void print_changes(FILE *out, const struct comparison *comparison,
                          const GPtrArray *changes, const char *heading,
                          unsigned rows)
{
    struct table *table = table_new();

    if (comparison->timed) {
        table_columns(table, "Time A", "Time B", "Change", "In QEMU A",
                      "In QEMU B", NULL);
    }
    table_columns(table, "Requests A", "Requests B", "Change", heading, NULL);
    add_row(table, comparison->timed, "all", &comparison->profiles[0]->total,
            &comparison->profiles[1]->total);
    for (guint i = 0; i < MIN(changes->len, rows); i++) {
        const struct change *change = changes->pdata[i];

        add_row(table, comparison->timed, change->name, &change->costs[0],
                &change->costs[1]);
    }
    fputc('\n', out);
    table_print(table, out);
    print_rest(out, changes->len, rows, "change");
}

void print_comparison(FILE *out, const struct comparison *comparison,
                      unsigned rows)
{
    for (int side = 0; side < 2; side++) {
        fprintf(out, "%c: ", 'A' + side);
        print_summary(out, comparison->profiles[side]);
    }
    if (!comparison->loops->len && !comparison->sites->len) {
        fputs("\nNo loop or port differs.\n", out);
        return;
    }
    print_changes(out, comparison, comparison->loops, "<Loop", rows);
    print_changes(out, comparison, comparison->sites, "<Port", rows);
}
