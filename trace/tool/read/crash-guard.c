/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "crash-guard.h"

#include <glib.h>
#include <setjmp.h>
#include <signal.h>

static const int signals[] = { SIGABRT, SIGFPE };
static struct sigaction outer_actions[G_N_ELEMENTS(signals)];
static sigjmp_buf escape;
static volatile sig_atomic_t paused;

static void restore_actions(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        sigaction(signals[i], &outer_actions[i], NULL);
    }
}

static void on_crash(int number)
{
    if (!paused) {
        siglongjmp(escape, 1);
    }
    restore_actions();
    raise(number);
}

void crash_guard_pause(bool is_paused)
{
    paused = is_paused;
}

bool crash_guard_run(void (*function)(void *opaque), void *opaque)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        sigaction(signals[i], &(struct sigaction){ .sa_handler = on_crash },
                  &outer_actions[i]);
    }
    if (sigsetjmp(escape, true) != 0) {
        restore_actions();
        return false;
    }
    function(opaque);
    restore_actions();
    return true;
}
