/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The bulk hook of the IDE and ATAPI data port.  Part of hw/ide/ioport.c. */
#include "hw/xen/dmio/hooks.h"

static void ide_data_element(IDEBus *bus, const struct dmio_span *span)
{
    bool word = span->size == 2;

    if (span->read) {
        stn_le_p(span->data, span->size,
                 word ? ide_data_readw(bus, 0) : ide_data_readl(bus, 0));
    } else if (word) {
        ide_data_writew(bus, 0, lduw_le_p(span->data));
    } else {
        ide_data_writel(bus, 0, ldl_le_p(span->data));
    }
}

static uint32_t ide_data_bulk(void *opaque, const struct dmio_span *span)
{
    IDEBus *bus = opaque;
    IDEState *s = &bus->ifs[bus->unit];
    uint8_t *start = s->data_ptr;
    /* The handler gets the last element, which ends the transfer. */
    ptrdiff_t spare = (s->data_end - start) / (ptrdiff_t)span->size - 1;
    uint32_t count, rest;

    if (span->offset != 0 || span->size == 1 || spare < 1) {
        return 0;
    }
    /* If the drive moves one whole element this way, it will move the rest. */
    ide_data_element(bus, span);
    if (s->data_ptr != start + span->size) {
        return 1;
    }
    count = MIN(span->count, spare);
    rest = (count - 1) * span->size;
    if (span->read) {
        memcpy(span->data + span->size, s->data_ptr, rest);
    } else {
        memcpy(s->data_ptr, span->data + span->size, rest);
    }
    s->data_ptr += rest;
    return count;
}
