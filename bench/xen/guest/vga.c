/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "guest.h"

enum {
    SEQUENCER = 0x3c4,
    PLANE_MASK = 2,
    MEMORY_MODE = 4
};
enum {
    GRAPHICS = 0x3ce,
    MAPPING = 6,
    BIT_MASK = 8
};
enum {
    PLANAR = 0x06,
    CHAINED = 0x0e,
    GRAPHICS_AT_A0000 = 0x05
};
enum {
    PALETTE_READ_INDEX = 0x3c7,
    PALETTE_WRITE_INDEX = 0x3c8
};
enum {
    STDVGA_ID = 0x11111234
};

static void set(uint16_t port, uint8_t index, uint8_t value)
{
    outw(port, value << 8 | index);
}

/* Makes the window act as memory. The other registers are still zero. */
void vga_open_window(bool chained)
{
    set(SEQUENCER, MEMORY_MODE, chained ? CHAINED : PLANAR);
    set(SEQUENCER, PLANE_MASK, 0x0f);
    set(GRAPHICS, BIT_MASK, 0xff);
    set(GRAPHICS, MAPPING, GRAPHICS_AT_A0000);
}

void vga_rewind_palette(Direction direction)
{
    outb(direction == READ ? PALETTE_READ_INDEX : PALETTE_WRITE_INDEX, 0);
}

uint8_t *vga_framebuffer(void)
{
    return (uint8_t *)(uintptr_t)pci_enable_bar(pci_find(STDVGA_ID, 0), 0);
}
