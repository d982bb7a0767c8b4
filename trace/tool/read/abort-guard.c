/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "abort-guard.h"

#include <setjmp.h>
#include <signal.h>
#include <stddef.h>

static sigjmp_buf escape;
static struct sigaction outer_action;
static volatile sig_atomic_t paused;

static void on_abort(int number)
{
    if (!paused) {
        siglongjmp(escape, 1);
    }
    sigaction(SIGABRT, &outer_action, NULL);
    raise(SIGABRT);
}

void abort_guard_pause(bool is_paused)
{
    paused = is_paused;
}

bool abort_guard_run(void (*function)(void *opaque), void *opaque)
{
    volatile bool returned = false;

    if (sigsetjmp(escape, true) == 0) {
        sigaction(SIGABRT, &(struct sigaction){ .sa_handler = on_abort },
                  &outer_action);
        function(opaque);
        returned = true;
    }
    sigaction(SIGABRT, &outer_action, NULL);
    return returned;
}
