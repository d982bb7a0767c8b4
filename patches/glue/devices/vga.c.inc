/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The bulk hook of VGA memory, in planar and text modes.  Part of
 * hw/display/vga.c.  A cell is the four bytes, one in each plane, that share an
 * address.  (Chain-4 memory is mapped as RAM.)
 */
#include "hw/xen/dmio/hooks.h"

#define VGA_BULK_READ_MODE_1 0x08  /* in VGA_GFX_MODE */
#define VGA_BULK_ODD_EVEN 0x10     /* in VGA_GFX_MODE */
#define VGA_BULK_CHAIN_ODD 0x02    /* in VGA_GFX_MISC */
#define VGA_BULK_DOUBLE_WORDS 0x40 /* in VGA_CRTC_UNDERLINE */
#define VGA_BULK_BYTE_MODE 0x40    /* in VGA_CRTC_MODE */

/* Only settings that all of QEMU's releases take alike count as either. */
typedef enum VGABulkLayout {
    VGA_BULK_PLANAR, /* a cell for each address */
    VGA_BULK_TEXT,   /* a cell for each two, which go to planes 0 and 1 */
    VGA_BULK_OTHER,
} VGABulkLayout;

static VGABulkLayout vga_bulk_layout(VGACommonState *s)
{
    uint8_t memory_mode = sr(s, VGA_SEQ_MEMORY_MODE);
    bool odd_even = s->gr[VGA_GFX_MODE] & VGA_BULK_ODD_EVEN;

    if (((memory_mode | s->sr[VGA_SEQ_MEMORY_MODE]) & VGA_SR04_CHN_4M) ||
        (s->cr[VGA_CRTC_UNDERLINE] & VGA_BULK_DOUBLE_WORDS)) {
        return VGA_BULK_OTHER;
    }
    if (memory_mode & VGA_SR04_SEQ_MODE) {
        return odd_even || (s->gr[VGA_GFX_MISC] & VGA_BULK_CHAIN_ODD)
                   ? VGA_BULK_OTHER
                   : VGA_BULK_PLANAR;
    }
    return odd_even && !(s->cr[VGA_CRTC_MODE] & VGA_BULK_BYTE_MODE) &&
                   sr(s, VGA_SEQ_PLANE_WRITE) == 3 &&
                   !(s->gr[VGA_GFX_PLANE_READ] & 2)
               ? VGA_BULK_TEXT
               : VGA_BULK_OTHER;
}

/* Turns *@addr from the region's into the adapter's, if all bytes are there. */
static bool vga_bulk_locate(VGACommonState *s, hwaddr *addr, uint32_t bytes)
{
    static const struct {
        uint32_t start, size;
    } windows[] = {
        { 0, 0x20000 }, { 0, 0x10000 }, { 0x10000, 0x8000 }, { 0x18000, 0x8000 }
    };
    unsigned map = (s->gr[VGA_GFX_MISC] >> 2) & 3;
    uint32_t cells = s->vram_size / sizeof(uint32_t);

    *addr -= windows[map].start;
    if (*addr >= windows[map].size || bytes > windows[map].size - *addr) {
        return false;
    }
    *addr += map == 1 ? s->bank_offset : 0;
    return *addr < cells && bytes <= cells - *addr;
}

/*
 * While no register changes, a byte's value alone decides what its planes get.
 * So vga_mem_writeb() does the first write of each value, and the result is
 * reused.  That covers every write mode and logical operation.
 */
static inline void vga_bulk_write(VGACommonState *s,
                                  const struct dmio_span *span, hwaddr addr,
                                  unsigned text)
{
    const uint32_t planes[2] = { mask16[text ? 1 : sr(s, VGA_SEQ_PLANE_WRITE)],
                                 mask16[2] };
    uint32_t bytes = span->count * span->size;
    uint32_t *cells = (uint32_t *)s->vram_ptr;
    const uint8_t *data = span->data;
    hwaddr first = addr >> text, last = (addr + bytes - 1) >> text;
    bool known[2][256] = { 0 };
    uint32_t results[2][256];

    for (uint32_t i = 0; i < bytes; i++) {
        uint32_t *cell = &cells[(addr + i) >> text];
        unsigned odd = (addr + i) & text;
        uint8_t value = qatomic_read(&data[i]);

        if (likely(known[odd][value])) {
            *cell = (*cell & ~planes[odd]) | results[odd][value];
        } else {
            vga_mem_writeb(s, span->offset + i, value);
            results[odd][value] = *cell & planes[odd];
            known[odd][value] = true;
        }
    }
    memory_region_set_dirty(&s->vram, first * sizeof(*cells),
                            (last - first + 1) * sizeof(*cells));
}

static uint32_t vga_bulk_read(VGACommonState *s, const struct dmio_span *span,
                              hwaddr addr)
{
    const uint8_t *from =
        s->vram_ptr + addr * sizeof(uint32_t) + (s->gr[VGA_GFX_PLANE_READ] & 3);
    /* The handler gets the last element, which loads the latch. */
    uint32_t bytes = (span->count - 1) * span->size;
    uint8_t *to = span->data;

    for (uint32_t i = 0; i < bytes; i++) {
        to[i] = from[i * sizeof(uint32_t)];
    }
    return span->count - 1;
}

uint32_t vga_mem_bulk(void *opaque, const struct dmio_span *span)
{
    VGACommonState *s = opaque;
    VGABulkLayout layout = vga_bulk_layout(s);
    hwaddr addr = span->offset;

    if (layout == VGA_BULK_OTHER ||
        !vga_bulk_locate(s, &addr, span->count * span->size)) {
        return 0;
    }
    if (span->read) {
        return layout == VGA_BULK_PLANAR &&
                       !(s->gr[VGA_GFX_MODE] & VGA_BULK_READ_MODE_1)
                   ? vga_bulk_read(s, span, addr)
                   : 0;
    }
    if (layout == VGA_BULK_TEXT) {
        vga_bulk_write(s, span, addr, 1);
    } else {
        vga_bulk_write(s, span, addr, 0);
    }
    return span->count;
}
