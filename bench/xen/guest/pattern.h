/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The data on the guest's disk and in its fw_cfg file. */
#ifndef PATTERN_H
#define PATTERN_H

#include <stdint.h>

enum {
    PATTERN_SIZE = 1 << 20
};

static inline uint8_t pattern(uint32_t offset)
{
    uint32_t mixed = (offset + 1) * 2654435761U;

    return (mixed ^ mixed >> 15) * 2246822519U >> 24;
}

#endif
