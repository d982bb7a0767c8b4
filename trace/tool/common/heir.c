/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "heir.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

bool heir_appoint(struct heir *heir, void (*clean_up)(void *), void *opaque)
{
    int ends[2];
    char nothing;
    pid_t pid = pipe2(ends, O_CLOEXEC) < 0 ? -1 : fork();

    if (pid < 0) {
        return false;
    }
    if (pid == 0) {
        /* Out of reach of a signal to the whole job. */
        setsid();
        close(ends[1]);
        if (TEMP_FAILURE_RETRY(read(ends[0], &nothing, 1)) == 0) {
            clean_up(opaque);
        }
        _exit(0);
    }
    close(ends[0]);
    *heir = (struct heir){ pid, ends[1] };
    return true;
}

void heir_dismiss(struct heir *heir)
{
    if (heir->pid) {
        kill(heir->pid, SIGKILL);
        waitpid(heir->pid, NULL, 0);
        close(heir->lifeline);
        heir->pid = 0;
    }
}
