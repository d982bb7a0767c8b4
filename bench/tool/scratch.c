/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "scratch.h"

#include <ftw.h>

#include "command.h"

static char *folder;

static int remove_entry(const char *path, const struct stat *status, int kind,
                        struct FTW *place)
{
    remove(path);
    return 0;
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

char *scratch_path(const char *suffix)
{
    static unsigned made;
    g_autoptr(GError) error = NULL;

    if (!folder) {
        folder = g_dir_make_tmp("dmio-bench-XXXXXX", &error);
        if (!folder) {
            die(EXIT_FAILURE, "%s", error->message);
        }
        atexit(remove_folder);
    }
    return g_strdup_printf("%s/%u.%s", folder, made++, suffix);
}
