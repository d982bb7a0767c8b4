/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The recording commands of a build without liblttng-ctl. */
#include <stdio.h>
#include <stdlib.h>

#include "record.h"

int record_main(int argc, char **argv)
{
    fprintf(stderr, "dmio-trace: %s needs LTTng, and this build has none\n",
            argv[0]);
    return EXIT_FAILURE;
}

int top_main(int argc, char **argv)
{
    return record_main(argc, argv);
}
