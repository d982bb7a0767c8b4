/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What /proc says about a QEMU that runs already. */
#ifndef DMIO_RECORD_PROCESS_H
#define DMIO_RECORD_PROCESS_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

/* Zombies do not count. */
bool process_runs(pid_t pid);

/* Sleeps until the process ends, a signal comes or the time is up. */
void process_await_end(pid_t pid, GTimeSpan most);

/* False too where that cannot be told. */
bool process_lacks_provider(pid_t pid);

/* Finds a domain's device model, or says why not and returns 0. */
pid_t process_of_domain(unsigned domid);

/* A child of this process that has loaded the provider, or 0. */
pid_t process_adopted(void);

#endif
