/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "options.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#define EXIT_USAGE 2
#define FIRST_LONG_ONLY 256

static int code_of(const GOptionEntry *entries, int index)
{
    return entries[index].short_name ? entries[index].short_name
                                     : FIRST_LONG_ONLY + index;
}

static int has_arg(const GOptionEntry *entry)
{
    if (entry->flags & G_OPTION_FLAG_OPTIONAL_ARG) {
        return optional_argument;
    }
    return entry->arg == G_OPTION_ARG_NONE ? no_argument : required_argument;
}

static void append(char ***array, char *value)
{
    unsigned length = *array ? g_strv_length(*array) : 0;

    *array = g_renew(char *, *array, length + 2);
    (*array)[length] = value;
    (*array)[length + 1] = NULL;
}

static void store(const GOptionEntry *entry, const char *value)
{
    switch (entry->arg) {
    case G_OPTION_ARG_NONE:
        *(gboolean *)entry->arg_data = !(entry->flags & G_OPTION_FLAG_REVERSE);
        break;
    case G_OPTION_ARG_STRING:
    case G_OPTION_ARG_FILENAME:
        *(char **)entry->arg_data = g_strdup(value);
        break;
    case G_OPTION_ARG_STRING_ARRAY:
    case G_OPTION_ARG_FILENAME_ARRAY:
        append(entry->arg_data, g_strdup(value));
        break;
    case G_OPTION_ARG_CALLBACK:
        ((GOptionArgFunc)entry->arg_data)(entry->long_name, value, NULL, NULL);
        break;
    default:
        g_assert_not_reached();
    }
}

static int print_help(const char *usage, const char *summary,
                      const GOptionEntry *entries)
{
    g_autoptr(GOptionContext) context = g_option_context_new(usage);
    g_autofree char *help = NULL;

    g_option_context_set_summary(context, summary);
    g_option_context_add_main_entries(context, entries, NULL);
    help = g_option_context_get_help(context, TRUE, NULL);
    return fputs(help, stdout) < 0 || fflush(stdout) ? EXIT_FAILURE
                                                     : EXIT_SUCCESS;
}

void options_parse(const char *usage, const char *summary,
                   const GOptionEntry *entries, int *argc, char ***argv)
{
    g_autoptr(GArray) names = g_array_new(TRUE, TRUE, sizeof(struct option));
    g_autoptr(GString) letters = g_string_new("h");
    struct option help = { "help", no_argument, NULL, 'h' };
    char *command = (*argv)[0];
    int code;

    g_array_append_val(names, help);
    for (int i = 0; entries[i].long_name; i++) {
        struct option name = { entries[i].long_name, has_arg(&entries[i]), NULL,
                               code_of(entries, i) };

        g_array_append_val(names, name);
        if (entries[i].short_name) {
            g_string_append_printf(letters, "%c%s", entries[i].short_name,
                                   name.has_arg ? ":" : "");
        }
    }
    /* getopt_long() starts its messages with this. */
    (*argv)[0] = (char *)g_get_prgname();
    while ((code = getopt_long(*argc, *argv, letters->str,
                               (struct option *)names->data, NULL)) != -1) {
        if (code == '?' || code == 'h') {
            exit(code == 'h' ? print_help(usage, summary, entries)
                             : EXIT_USAGE);
        }
        for (int i = 0; entries[i].long_name; i++) {
            if (code == code_of(entries, i)) {
                store(&entries[i], optarg);
            }
        }
    }
    *argc -= optind - 1;
    *argv += optind - 1;
    (*argv)[0] = command;
}

GOptionEntry *options_join(const GOptionEntry *own, const GOptionEntry *shared)
{
    const GOptionEntry *tables[] = { own, shared };
    GArray *all = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));

    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (const GOptionEntry *entry = tables[i]; entry->long_name; entry++) {
            g_array_append_vals(all, entry, 1);
        }
    }
    return (GOptionEntry *)g_array_free(all, FALSE);
}

guint64 option_number(const char *name, const char *text, guint64 least,
                      guint64 most)
{
    guint64 number;

    if (!g_ascii_string_to_unsigned(text, 10, least, most, &number, NULL)) {
        fprintf(stderr,
                "%s: %s takes a number from %" G_GUINT64_FORMAT
                " to %" G_GUINT64_FORMAT ", not '%s'\n",
                g_get_prgname(), name, least, most, text);
        exit(EXIT_USAGE);
    }
    return number;
}
