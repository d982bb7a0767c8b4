/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * String I/O: each device, with each element size that it takes, in both
 * directions through memory, at each placement of the buffer.
 */
#include "guest.h"

enum {
    GUARD = 0xa5,
    GUARD_BYTES = 8
};

/* The second page starts a new bucket of the map cache. */
#define BUFFERS (ARENA + MIB - PAGE)
#define SPARE (ARENA + 2 * MIB)

static const struct {
    uint32_t offset, bytes;
} placements[] = {
    { 0, 4 },           /* as little as one element */
    { 0, PAGE },        /* the longest request */
    { 1, PAGE },        /* an element straddles two pages */
    { PAGE - 3, 12 },   /* and hardly anything else does */
    { 2048, IDE_BLOCK } /* three pages, and the end of the device's data */
};

/* Moves on with each transfer, so that no stale data can pass. */
static uint32_t seed;

/* Turns memory order into the order of transfer, and back. */
static void reorder(uint8_t *data, Shape shape)
{
    if (!shape.backward) {
        return;
    }
    for (uint8_t *low = data, *high = data + shape.bytes - shape.size;
         low < high; low += shape.size, high -= shape.size) {
        for (uint32_t i = 0; i < shape.size; i++) {
            uint8_t byte = low[i];

            low[i] = high[i];
            high[i] = byte;
        }
    }
}

static void guard(uint8_t *buffer, Shape shape)
{
    rep_stos(buffer - GUARD_BYTES, GUARD,
             forward(shape.bytes + 2 * GUARD_BYTES, 1));
}

static void check_guarded(const char *what, const uint8_t *buffer, Shape shape,
                          uint32_t offset)
{
    check_pattern(what, buffer, shape.bytes, offset);
    for (int i = 0; i < GUARD_BYTES; i++) {
        check("the byte below a buffer", buffer[-1 - i], GUARD);
        check("the byte above a buffer", buffer[shape.bytes + i], GUARD);
    }
}

static void receive(const char *what, uint16_t port, uint8_t *buffer,
                    Shape shape, uint32_t offset)
{
    guard(buffer, shape);
    rep_ins(port, buffer, shape);
    reorder(buffer, shape);
    check_guarded(what, buffer, shape, offset);
}

static void send(uint16_t port, uint8_t *buffer, Shape shape)
{
    fill_pattern(buffer, shape.bytes, seed);
    reorder(buffer, shape);
    rep_outs(port, buffer, shape);
}

static void try_fw_cfg(uint8_t *buffer, Shape shape)
{
    fw_cfg_select_pattern();
    receive("ins from fw_cfg", FW_CFG_DATA, buffer, shape, 0);
    check("fw_cfg's next byte", inb(FW_CFG_DATA), pattern(shape.bytes));
}

static void try_palette(uint8_t *buffer, Shape shape)
{
    if (shape.bytes > VGA_PALETTE_BYTES) {
        shape.bytes = VGA_PALETTE_BYTES;
    }
    vga_rewind_palette(WRITE);
    send(VGA_PALETTE_DATA, buffer, shape);
    /* Only whole colours are stored. */
    rep_outs(VGA_PALETTE_DATA, SPARE, forward(2, 1));
    vga_rewind_palette(READ);
    receive("outs to the palette", VGA_PALETTE_DATA, SPARE,
            forward(shape.bytes, 1), seed);
}

static void read_block(const char *what, uint32_t position, uint8_t *buffer,
                       Shape shape, uint32_t offset)
{
    ide_start_block(READ, position);
    receive(what, IDE_DATA, buffer, shape, offset);
    rep_ins(IDE_DATA, SPARE, forward(IDE_BLOCK - shape.bytes, 4));
    ide_finish_block();
}

static void try_ide(uint8_t *buffer, Shape shape)
{
    uint32_t position = seed * IDE_BLOCK % PATTERN_SIZE;

    read_block("ins from IDE", position, buffer, shape, position);

    ide_start_block(WRITE, IDE_SCRATCH);
    send(IDE_DATA, buffer, shape);
    rep_outs(IDE_DATA, SPARE, forward(IDE_BLOCK - shape.bytes, 4));
    ide_finish_block();
    read_block("outs to IDE", IDE_SCRATCH, SPARE, forward(shape.bytes, 4),
               seed);
}

static void try_window(uint8_t *buffer, Shape shape)
{
    /* Its pages end elsewhere than the buffer's, so both sides cut the rep. */
    uint8_t *window = VGA_WINDOW + 1024 + (uintptr_t)buffer % 4;
    uint32_t value = seed * 0x01030507;

    fill_pattern(buffer, shape.bytes, seed);
    rep_movs(window, buffer, shape);
    rep_movs(SPARE, window, forward(shape.bytes, 4));
    check_pattern("movs to VGA", SPARE, shape.bytes, seed);

    guard(buffer, shape);
    rep_movs(buffer, window, shape);
    check_guarded("movs from VGA", buffer, shape, seed);

    /* Xen 4.17 takes a rep stos apart, which is slow here. */
    if (shape.bytes > 64) {
        shape.bytes = 64;
    }
    rep_stos(window, value, shape);
    rep_movs(SPARE, window, forward(shape.bytes, 4));
    for (uint32_t i = 0; i < shape.bytes; i++) {
        check("stos to VGA", SPARE[i], (uint8_t)(value >> i % shape.size * 8));
    }
}

static void try_shapes(void (*try)(uint8_t *, Shape), uint8_t *buffers,
                       uint32_t size)
{
    for (unsigned i = 0; i < sizeof(placements) / sizeof(*placements); i++) {
        for (int backward = 0; backward < 2; backward++) {
            seed++;
            try(buffers + placements[i].offset,
                (Shape){ placements[i].bytes, size, backward });
        }
    }
}

/* Buffers that are not the guest's plain RAM. */
static void try_video_buffers(void)
{
    Shape shape = forward(16, 1);

    try_shapes(try_fw_cfg, vga_framebuffer() + MIB, 1);

    fw_cfg_select_pattern();
    rep_ins(FW_CFG_DATA, VGA_WINDOW, shape);
    rep_movs(VGA_WINDOW + PAGE, VGA_WINDOW, shape);
    rep_movs(SPARE, VGA_WINDOW + PAGE, shape);
    check_pattern("ins to VGA, movs within it", SPARE, shape.bytes, 0);
}

void step_strings(void)
{
    seed = 0;
    try_shapes(try_fw_cfg, BUFFERS, 1);
    try_shapes(try_palette, BUFFERS, 1);
    try_shapes(try_ide, BUFFERS, 2);
    try_shapes(try_ide, BUFFERS, 4);
    for (int chained = 0; chained < 2; chained++) {
        vga_open_window(chained);
        for (uint32_t size = 1; size <= 4; size *= 2) {
            try_shapes(try_window, BUFFERS, size);
        }
    }
    try_video_buffers();
}

/* Each side of the wait writes video memory one way and reads it the other. */
void step_video_hold(void)
{
    Shape shape = forward(2 * PAGE, 1);
    uint8_t *framebuffer = vga_framebuffer() + MIB;

    vga_open_window(true);
    fill_pattern(SPARE, shape.bytes, ++seed);
    rep_movs(VGA_WINDOW, SPARE, shape);
    fill_pattern(framebuffer, shape.bytes, ++seed);

    step_wait();

    check_pattern("the window, in the framebuffer", framebuffer - MIB,
                  shape.bytes, seed - 1);
    vga_rewind_palette(WRITE);
    rep_outs(VGA_PALETTE_DATA, framebuffer, forward(VGA_PALETTE_BYTES, 1));
    vga_rewind_palette(READ);
    receive("outs from the framebuffer", VGA_PALETTE_DATA, framebuffer,
            forward(VGA_PALETTE_BYTES, 1), seed);
}

void step_speed(void)
{
    uint32_t start, spent;

    fw_cfg_select_pattern();
    start = ticks();
    rep_ins(FW_CFG_DATA, ARENA, forward(PATTERN_SIZE, 1));
    spent = ticks() - start;
    check_pattern("ins from fw_cfg", ARENA, PATTERN_SIZE, 0);
    check("fw_cfg past the end", inb(FW_CFG_DATA), 0);

    print("ns/byte ");
    print_number(
        spent / (uint32_t)(1ULL * TICKS_PER_SECOND * PATTERN_SIZE / 1000000000),
        10);
    print("\n");
}
