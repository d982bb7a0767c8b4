/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A process that cleans up after this one, should this one be killed. */
#ifndef DMIO_HEIR_H
#define DMIO_HEIR_H

#include <stdbool.h>
#include <sys/types.h>

struct heir {
    pid_t pid;
    int lifeline;
};

/* clean_up sees memory as it is at this call.  Fails with errno. */
bool heir_appoint(struct heir *heir, void (*clean_up)(void *), void *opaque);

/* Does nothing to a zeroed heir. */
void heir_dismiss(struct heir *heir);

#endif
