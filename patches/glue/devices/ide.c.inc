/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The bulk hook of the IDE and ATAPI data port.  Part of hw/ide/core.c. */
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

/* Whether the end of this block just submits I/O, and raises no interrupt. */
static bool ide_block_end_only_submits(IDEState *s)
{
    if (s->end_transfer_func == ide_atapi_cmd_reply_end) {
        return s->lba != -1 && s->packet_transfer_size > 0 &&
               s->elementary_transfer_size == 0 &&
               (s->cd_sector_size == 2048 || s->cd_sector_size == 2352) &&
               s->io_buffer_index % s->cd_sector_size == 0;
    }
    return (s->end_transfer_func == ide_sector_read ||
            s->end_transfer_func == ide_sector_write) &&
           s->nsector > 0 &&
           ide_sect_range_ok(s, ide_get_sector(s),
                             MIN(s->nsector, s->req_nb_sectors));
}

/* After a reset, this is ide_dummy_transfer_stop() once more. */
static void ide_end_block(void *opaque)
{
    IDEState *s = opaque;

    s->status &= ~DRQ_STAT;
    s->end_transfer_func(s);
}

uint32_t ide_data_bulk(void *opaque, const struct dmio_span *span)
{
    IDEBus *bus = opaque;
    IDEState *s = &bus->ifs[bus->unit];
    uint8_t *start = s->data_ptr;
    ptrdiff_t left = s->data_end - start, size = span->size;
    uint32_t count, rest;

    if (span->offset != 0 || size == 1 || left < 2 * size) {
        return 0;
    }
    /* If the drive moves one whole element this way, it will move the rest. */
    ide_data_element(bus, span);
    if (s->data_ptr != start + size) {
        return 1;
    }
    if (span->last && span->count * size == left &&
        ide_block_end_only_submits(s)) {
        /* Submitting takes ten times as long as all the rest. */
        count = span->count;
        xen_dmio_after_reply(ide_end_block, s);
    } else {
        /* The handler gets the element that ends the block. */
        count = MIN(span->count, left / size - 1);
    }
    rest = (count - 1) * size;
    if (span->read) {
        memcpy(span->data + size, s->data_ptr, rest);
    } else {
        memcpy(s->data_ptr, span->data + size, rest);
    }
    s->data_ptr += rest;
    return count;
}
