/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "process.h"

#include <string.h>

#include "message.h"

static char *read_proc(pid_t pid, const char *name, size_t *length)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    char *text = NULL;

    g_file_get_contents(path, &text, length, NULL);
    return text;
}

bool process_runs(pid_t pid)
{
    g_autofree char *status = read_proc(pid, "status", NULL);

    return status && !strstr(status, "\nState:\tZ");
}

bool process_lacks_provider(pid_t pid)
{
    g_autofree char *maps = read_proc(pid, "maps", NULL);

    return maps && !strstr(maps, "/dmio-lttng.so");
}

/* A domain may have a second QEMU, a "xenpv" machine, for its PV back ends. */
static bool serves(pid_t pid, const char *domid)
{
    size_t length = 0;
    g_autofree char *line = read_proc(pid, "cmdline", &length);
    const char *option = "";
    bool match = false;

    for (size_t at = 0; line && at < length; at += strlen(line + at) + 1) {
        const char *word = line + at;

        if (g_str_equal(option, "-xen-domid")) {
            match = g_str_equal(word, domid);
        } else if ((g_str_equal(option, "-machine") ||
                    g_str_equal(option, "-M")) &&
                   g_str_equal(word, "xenpv")) {
            return false;
        }
        /* QEMU takes one dash or two. */
        option = word + g_str_has_prefix(word, "--");
    }
    return match;
}

pid_t process_of_domain(unsigned domid)
{
    g_autofree char *wanted = g_strdup_printf("%u", domid);
    g_autoptr(GDir) proc = g_dir_open("/proc", 0, NULL);
    const char *name;
    pid_t found = 0;

    while (proc && (name = g_dir_read_name(proc))) {
        guint64 pid;

        if (!g_ascii_string_to_unsigned(name, 10, 1, G_MAXINT, &pid, NULL) ||
            !serves(pid, wanted)) {
            continue;
        }
        if (found) {
            record_say("processes %d and %d both have -xen-domid %u; choose "
                       "one with --pid",
                       found, (pid_t)pid, domid);
            return 0;
        }
        found = pid;
    }
    if (!found) {
        record_say("no device model runs here with -xen-domid %u", domid);
    }
    return found;
}
