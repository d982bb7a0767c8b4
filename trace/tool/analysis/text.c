/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "text.h"

#include <glib.h>

char *printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *result = g_string_new(NULL);

    for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
        gunichar c = g_utf8_get_char(next);

        g_string_append_unichar(result,
                                c == ' ' || g_unichar_isgraph(c) ? c : '?');
    }
    return g_string_free(result, FALSE);
}
