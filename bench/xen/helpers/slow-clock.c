/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Preloaded into the bed's xl alone.  libxl has fixed time limits, such as 30
 * seconds for a stubdomain to start, which an emulator on a busy machine cannot
 * keep.  It measures them with gettimeofday(), so this slows that clock down,
 * unless DMIO_REAL_TIME is set.
 */
#include <stdint.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>

enum {
    SLOWDOWN = 10,
    US_PER_SECOND = 1000000,
    NS_PER_US = 1000
};

int gettimeofday(struct timeval *restrict tv, void *restrict tz)
{
    int slowdown = getenv("DMIO_REAL_TIME") ? 1 : SLOWDOWN;
    struct timespec now;

    (void)tz;
    clock_gettime(CLOCK_MONOTONIC, &now);
    int64_t us =
        (now.tv_sec * US_PER_SECOND + now.tv_nsec / NS_PER_US) / slowdown;

    *tv = (struct timeval){ us / US_PER_SECOND, us % US_PER_SECOND };
    return 0;
}
