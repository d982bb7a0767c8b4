/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Text from a trace, made safe to show. */
#ifndef TRACE_TEXT_H
#define TRACE_TEXT_H

/* A copy that is valid UTF-8, on one line, and steers no terminal. */
char *printable(const char *text);

#endif
