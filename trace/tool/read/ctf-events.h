/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decodes dmio's events from Babeltrace's messages. */
#ifndef TRACE_CTF_EVENTS_H
#define TRACE_CTF_EVENTS_H

#include <babeltrace2/babeltrace.h>

#include "reading.h"

struct ctf_decoder *ctf_decoder_new(struct reading *reading);

/* Fails if the trace is not one that this release understands. */
bool ctf_decode(struct ctf_decoder *decoder, const bt_message *message,
                GError **error);

/* Emits what was held back, and frees the decoder. */
void ctf_decoder_finish(struct ctf_decoder *decoder);

/* The time of the last request, in seconds since the first. */
double ctf_decoder_position(const struct ctf_decoder *decoder);

#endif
