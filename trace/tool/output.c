/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const int fatal_signals[] = { SIGHUP, SIGINT, SIGTERM };
static const char *draft_to_remove;

static void remove_draft_and_die(int number)
{
    unlink(draft_to_remove);
    signal(number, SIG_DFL);
    raise(number);
}

/* Leaves alone the signals that are ignored, as under nohup. */
static void swap_handlers(void (*from)(int), void (*to)(int))
{
    for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++) {
        struct sigaction action;

        if (sigaction(fatal_signals[i], NULL, &action) == 0 &&
            action.sa_handler == from) {
            action.sa_handler = to;
            sigaction(fatal_signals[i], &action, NULL);
        }
    }
}

static bool fail(const struct output *output, GError **error)
{
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno),
                "cannot write %s: %s", output->name, g_strerror(errno));
    return false;
}

static FILE *open_draft(struct output *output, const char *path, int mode)
{
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(draft, O_WRONLY, mode);

    if (fd < 0) {
        return NULL;
    }
    output->target = g_strdup(path);
    draft_to_remove = output->draft = g_steal_pointer(&draft);
    swap_handlers(SIG_DFL, remove_draft_and_die);
    return fdopen(fd, "w");
}

bool output_open(struct output *output, const char *path, GError **error)
{
    GStatBuf old;

    *output = (struct output){ .name = path };
    if (!path || g_str_equal(path, "-")) {
        output->name = "the output";
        output->file = stdout;
    } else if (g_lstat(path, &old) != 0) {
        output->file = open_draft(output, path, 0666);
    } else if (S_ISREG(old.st_mode)) {
        output->file = open_draft(output, path, old.st_mode & 0777);
    } else {
        /* A device, a pipe or a link must stay what it is. */
        output->file = fopen(path, "w");
    }
    return output->file || fail(output, error);
}

bool output_commit(struct output *output, GError **error)
{
    return (fflush(output->file) == 0 && !ferror(output->file) &&
            (!output->draft || g_rename(output->draft, output->target) == 0)) ||
           fail(output, error);
}

void output_clear(struct output *output)
{
    if (output->file && output->file != stdout) {
        fclose(output->file);
    }
    if (output->draft) {
        g_unlink(output->draft);
        swap_handlers(remove_draft_and_die, SIG_DFL);
    }
    g_free(output->draft);
    g_free(output->target);
}
