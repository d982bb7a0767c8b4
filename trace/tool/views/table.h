/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A text table.  A column that holds nothing but "-" is left out. */
#ifndef TRACE_TABLE_H
#define TRACE_TABLE_H

#include <glib.h>
#include <stdio.h>

struct table *table_new(void);

/* Columns are aligned right, unless the heading starts with '<'. */
void table_columns(struct table *table, ...) G_GNUC_NULL_TERMINATED;

/* Adds cells from left to right; a full row starts the next. */
void table_cells(struct table *table, ...) G_GNUC_NULL_TERMINATED;

/* A line between rows that takes no part in the columns. */
void table_note(struct table *table, const char *format, ...)
    G_GNUC_PRINTF(2, 3);

/* Also frees the table. */
void table_print(struct table *table, FILE *out);

#endif
