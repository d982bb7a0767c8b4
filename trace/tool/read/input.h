/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A window that slides over a file's content, decompressed if need be. */
#ifndef TRACE_INPUT_H
#define TRACE_INPUT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define INPUT_WINDOW (256 * 1024)

struct input {
    char *next, *end; /* the unread part of the window */
    uint64_t offset;  /* of next, in the content */
    char *failure;    /* why the content ended early, or NULL */

    struct archive *archive;
    uint64_t file_size; /* 0 for a pipe */
    bool at_end;
    char window[INPUT_WINDOW];
};

struct input *input_open(const char *path, GError **error);
void input_close(struct input *input);

/* Moves the window on.  Fails at the end, and if the window is full. */
bool input_refill(struct input *input);

/* How much of the file has been read, or -1 if that is unknown. */
double input_fraction(const struct input *input);

static inline size_t input_available(const struct input *input)
{
    return input->end - input->next;
}

/* Makes @size bytes available, if the content has as many. */
static inline bool input_need(struct input *input, size_t size)
{
    while (input_available(input) < size) {
        if (!input_refill(input)) {
            return false;
        }
    }
    return true;
}

static inline void input_consume(struct input *input, size_t size)
{
    input->next += size;
    input->offset += size;
}

#endif
