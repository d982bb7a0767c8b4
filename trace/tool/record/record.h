/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The commands that record.  argv[0] is the command; the result is a status. */
#ifndef DMIO_RECORD_H
#define DMIO_RECORD_H

int record_main(int argc, char **argv);
int top_main(int argc, char **argv);

#endif
