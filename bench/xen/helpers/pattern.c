/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints the data that the bed's own guest expects. */
#include <stdio.h>

#include "../guest/pattern.h"

int main(void)
{
    for (uint32_t i = 0; i < PATTERN_SIZE; i++) {
        putchar(pattern(i));
    }
    return fflush(stdout) != 0;
}
