/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "table.h"

#include <stdbool.h>

#define GUTTER 2

struct column {
    int width;
    bool is_left, is_shown;
};

struct cell {
    const char *text;
    int column; /* -1 for a note */
};

struct table {
    GArray *columns, *cells;
    GStringChunk *texts;
    guint next_column;
};

struct table *table_new(void)
{
    struct table *table = g_new0(struct table, 1);

    table->columns = g_array_new(FALSE, FALSE, sizeof(struct column));
    table->cells = g_array_new(FALSE, FALSE, sizeof(struct cell));
    table->texts = g_string_chunk_new(4096);
    return table;
}

static int width_of(const char *text)
{
    return g_utf8_strlen(text, -1);
}

static void add_cell(struct table *table, int column, const char *text)
{
    struct cell cell = { g_string_chunk_insert(table->texts, text), column };

    g_array_append_val(table->cells, cell);
}

void table_columns(struct table *table, ...)
{
    const char *heading;
    va_list arguments;

    va_start(arguments, table);
    while ((heading = va_arg(arguments, const char *))) {
        struct column column = { .is_left = *heading == '<' };

        heading += column.is_left;
        column.width = width_of(heading);
        add_cell(table, table->columns->len, heading);
        g_array_append_val(table->columns, column);
    }
    va_end(arguments);
}

void table_cells(struct table *table, ...)
{
    const char *text;
    va_list arguments;

    va_start(arguments, table);
    while ((text = va_arg(arguments, const char *))) {
        struct column *column =
            &g_array_index(table->columns, struct column, table->next_column);

        column->width = MAX(column->width, width_of(text));
        column->is_shown |= *text && !g_str_equal(text, "-");
        add_cell(table, table->next_column, text);
        table->next_column = (table->next_column + 1) % table->columns->len;
    }
    va_end(arguments);
}

void table_note(struct table *table, const char *format, ...)
{
    g_autofree char *text = NULL;
    va_list arguments;

    va_start(arguments, format);
    text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    add_cell(table, -1, text);
}

static void append_cell(GString *line, const struct column *column,
                        const char *text)
{
    int padding = column->width - width_of(text);

    g_string_append_printf(line, "%*s%s%*s", column->is_left ? 0 : padding, "",
                           text, (column->is_left ? padding : 0) + GUTTER, "");
}

void table_print(struct table *table, FILE *out)
{
    g_autoptr(GString) line = g_string_new(NULL);

    for (guint i = 0; i < table->cells->len; i++) {
        const struct cell *cell = &g_array_index(table->cells, struct cell, i);
        const struct column *column;

        if (cell->column < 0) {
            fprintf(out, "%s\n", cell->text);
            continue;
        }
        column = &g_array_index(table->columns, struct column, cell->column);
        if (column->is_shown) {
            append_cell(line, column, cell->text);
        }
        if (cell->column + 1U == table->columns->len && line->len) {
            fprintf(out, "%s\n", g_strchomp(line->str));
            g_string_truncate(line, 0);
        }
    }
    g_array_unref(table->columns);
    g_array_unref(table->cells);
    g_string_chunk_free(table->texts);
    g_free(table);
}
