/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The bulk hook of Cirrus's low memory.  Part of hw/display/cirrus_vga.c. */
#include "hw/xen/dmio/hooks.h"

static uint32_t cirrus_vga_mem_bulk(void *opaque, const struct dmio_span *span)
{
    CirrusVGAState *s = opaque;
    bool extended_mode = s->vga.sr[0x07] & 0x01;

    return extended_mode ? 0 : vga_mem_bulk(&s->vga, span);
}
