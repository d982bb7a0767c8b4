/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Pinned RAM on the device's side of a request: a VGA window, a ROM. */
#include <string.h>

#include "internal.h"

static uint64_t read_ram(void *host, uint64_t offset, unsigned size)
{
    const uint8_t *bytes = (uint8_t *)host + offset;
    uint64_t value = 0;

    /* Constant sizes, so that no call is made. */
    if (size == 1) {
        return *bytes;
    } else if (size == 2) {
        memcpy(&value, bytes, 2);
    } else if (size == 4) {
        memcpy(&value, bytes, 4);
    } else {
        memcpy(&value, bytes, 8);
    }
    return value;
}

static void write_ram(void *host, uint64_t offset, uint64_t value,
                      unsigned size)
{
    uint8_t *bytes = (uint8_t *)host + offset;

    if (size == 1) {
        *bytes = value;
    } else if (size == 2) {
        memcpy(bytes, &value, 2);
    } else if (size == 4) {
        memcpy(bytes, &value, 4);
    } else {
        memcpy(bytes, &value, 8);
    }
}

struct dmio_handler dmio_ram_handler(uint8_t *host)
{
    return (struct dmio_handler){ read_ram, write_ram, host };
}
