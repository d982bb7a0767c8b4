/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints how much of a 4 GiB guest the map cache would keep mapped here. */
#include <dmio/mapcache.h>
#include <inttypes.h>
#include <stdio.h>

int main(void)
{
    uint64_t budget = dmio_default_budget(UINT64_C(4) << 30);

    printf("%" PRIu64 " MiB\n", budget >> 20);
    return 0;
}
