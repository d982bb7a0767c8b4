/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns Ctrl-C and its kin into a request to finish in good order. */
#ifndef DMIO_RECORD_INTERRUPT_H
#define DMIO_RECORD_INTERRUPT_H

#include <stdbool.h>

/* A signal that comes seconds after the first still kills: LTTng can hang. */
void interrupt_catch(void);

bool interrupt_seen(void);

/*
 * Returns a signal that a child has yet to get, or 0.  Those from the terminal
 * reach it without help.
 */
int interrupt_take_for_child(void);

/* One step of a loop that waits for something. */
void interrupt_nap(void);

#endif
