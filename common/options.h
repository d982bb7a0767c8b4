/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Command lines as getopt_long() reads them, described by GLib's tables. */
#ifndef DMIO_OPTIONS_H
#define DMIO_OPTIONS_H

#include <glib.h>

/*
 * Stores each option's value where its entry says. An entry is a flag, a string
 * or file name, an array of those, or a callback, which gets the long name and
 * must exit on a mistake. Only a callback's value can be optional.
 * Afterwards argv[1] is the first operand, and "--" is gone. This exits with
 * status 0 after --help, and with status 2 after a mistake.
 */
void options_parse(const char *usage, const char *summary,
                   const GOptionEntry *entries, int *argc, char ***argv);

/* Returns one table with the entries of both.  The caller frees it. */
GOptionEntry *options_join(const GOptionEntry *own, const GOptionEntry *shared);

/* Returns an option's number, or exits with status 2 if it is out of range. */
guint64 option_number(const char *name, const char *text, guint64 least,
                      guint64 most);

#endif
