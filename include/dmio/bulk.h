/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Bulk hooks: how a device serves many elements of a string in one call. */
#ifndef DMIO_BULK_H
#define DMIO_BULK_H

#include <stdbool.h>
#include <stdint.h>

enum dmio_space {
    DMIO_PORTS,  /* all elements of a string go to one offset */
    DMIO_MEMORY, /* each goes to the offset after the one before */
};

/* Consecutive elements, little-endian.  The guest may be writing to @data. */
struct dmio_span {
    uint64_t offset; /* of the first element, within the device's region */
    uint8_t *data;
    uint32_t count; /* at least 1 */
    unsigned size;
    bool read; /* from the device into @data */
    bool last; /* no element of the request follows these */
};

/*
 * Has exactly the effect of the device's handlers on the first N elements, and
 * returns N, which may be 0.  The handlers then get at least one element before
 * the hook is asked again.  A hook must not do DMA or change the memory map, so
 * leave whatever ends a transfer to the handlers, or until after the request.
 */
typedef uint32_t dmio_bulk_hook(void *opaque, const struct dmio_span *span);

#endif
