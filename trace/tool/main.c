/* SPDX-License-Identifier: GPL-2.0-or-later */
/* dmio-trace: hands the command line to a command. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "commands.h"
#include "job.h"
#include "record/record.h"
#include "text.h"

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    { "record", record_main, "Record the requests that a patched QEMU serves" },
    { "top", top_main, "Show them live" },
    { "report", report_main,
      "Show a trace's loops, their cost and their remedies" },
    { "diff", diff_main, "Compare two traces" },
    { "export", export_main,
      "Write a trace for Perfetto, flame graphs or callgrind" },
};

static void print_usage(FILE *out)
{
    fputs("Usage: dmio-trace COMMAND [OPTION...]\n\n", out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        fprintf(out, "  %-8s%s\n", commands[i].name, commands[i].summary);
    }
    fputs("\n`dmio-trace COMMAND --help` lists a command's options.\n", out);
}

int main(int argc, char **argv)
{
    g_autofree char *word = NULL;

    /* Not LC_ALL: numbers are written the same everywhere. */
    setlocale(LC_CTYPE, "");
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(argv[1], commands[i].name)) {
            word = g_strconcat("dmio-trace ", argv[1], NULL);
            g_set_prgname(word);
            return commands[i].run(argc - 1, argv + 1);
        }
    }
    if (g_str_equal(argv[1], "--help") || g_str_equal(argv[1], "-h") ||
        g_str_equal(argv[1], "help")) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (g_str_equal(argv[1], "--version")) {
        puts("dmio-trace " DMIO_VERSION);
        return EXIT_SUCCESS;
    }
    word = printable(argv[1]);
    fprintf(stderr, "dmio-trace: there is no command '%s'\n", word);
    print_usage(stderr);
    return EXIT_USAGE;
}
