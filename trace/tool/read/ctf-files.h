/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The files of one LTTng trace.  Babeltrace refuses a whole folder for one cut
 * or foreign file, does not notice a stream that lacks whole packets, and fills
 * the memory if a packet claims to have no size.
 */
#ifndef TRACE_CTF_FILES_H
#define TRACE_CTF_FILES_H

#include "reading.h"

/* Whether this is the start of a stream or of metadata. */
bool is_ctf_file(struct input *input);

/* Warns of each stream that is shorter than LTTng's index says. */
void ctf_check_lengths(struct reading *reading, const char *folder);

/* A temporary folder with what can be read of a trace. */
struct salvage {
    char *folder;
    GArray *copies; /* descriptors of unlinked files that it links to */
};

bool ctf_needs_salvage(const char *folder);

/* Warns of what it leaves out. */
struct salvage *ctf_salvage(struct reading *reading, const char *folder,
                            GError **error);

/* Takes a struct salvage, or NULL. */
void salvage_free(void *pointer);

#endif
