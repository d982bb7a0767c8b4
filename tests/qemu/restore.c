/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Save and restore. The new QEMU maps VRAM before it knows where the guest has
 * put it, so it starts with a placeholder and replaces that in place.
 */
#include "inside.h"

#define BUFFER (5 * BUCKET)
#define HALF_SECTOR (IDE_SECTOR / 2)

static const struct move {
    const char *path, *vga;
    const char *(*from)(void), *(*to)(void);
} moves[] = {
    { "/restore/vga", "VGA", patched_qemu, patched_qemu },
    { "/restore/cirrus", "cirrus-vga", patched_qemu, patched_qemu },
    { "/restore/from-stock", "VGA", stock_qemu, patched_qemu },
    { "/restore/to-stock", "VGA", patched_qemu, stock_qemu },
};

/* In write mode 0 with all planes on, a byte goes to four bytes of VRAM. */
static void draw(Guest *guest, uint64_t seed)
{
    uint8_t planes[4 * 256];

    write_noise(guest, BUFFER, 256, seed);
    guest_rep(guest, (ioreq_t){ .type = IOREQ_TYPE_COPY,
                                .dir = IOREQ_WRITE,
                                .addr = VGA_WINDOW,
                                .size = 4,
                                .count = 64,
                                .data_is_ptr = true,
                                .data = BUFFER });
    for (size_t i = 0; i < sizeof(planes); i++) {
        planes[i] = *guest_memory(guest, BUFFER + i / 4);
    }
    assert_memory(guest, VGA_FRAMEBUFFER, planes, sizeof(planes));
}

static void test_move(const void *opaque)
{
    const struct move *move = opaque;
    g_autoptr(Guest) guest = guest_start(&(struct guest_config){
        .qemu = move->from(), .vga = move->vga, .disk_size = MiB });

    fill_noise(guest_disk(guest), MiB, 1);
    vga_enable(guest);
    vga_set_mode(guest, VGA_MODE_PLANAR);
    draw(guest, 0);
    /* The second time, what is saved has itself been restored. */
    for (unsigned round = 1; round <= 2; round++) {
        g_autofree char *saved = screen_digest(guest);
        g_autofree char *restored = NULL;
        g_autofree char *redrawn = NULL;

        ide_command(guest, IDE_READ_SECTORS, round, 1);
        ide_wait_for_data(guest, IDE_DISK);
        guest_ins(guest, IDE_DISK, 2, BUFFER, HALF_SECTOR / 2);

        guest_restore(guest, move->to());
        guest_ins(guest, IDE_DISK, 2, BUFFER + HALF_SECTOR, HALF_SECTOR / 2);
        assert_memory(guest, BUFFER, guest_disk(guest) + round * IDE_SECTOR,
                      IDE_SECTOR);

        restored = screen_digest(guest);
        g_assert_cmpstr(restored, ==, saved);
        guest_invalidate(guest);
        draw(guest, round);
        redrawn = screen_digest(guest);
        g_assert_cmpstr(redrawn, !=, saved);
    }
}

/* No placeholder may stand in for RAM once the guest runs again. */
static void test_hole_stays_a_hole(void)
{
    g_autoptr(Guest) guest = START_PATCHED(.vga = "VGA", .disk_size = MiB);
    uint64_t page = VGA_FRAMEBUFFER + GUEST_PAGE;

    vga_enable(guest);
    guest_remove_page(guest, BUFFER);
    guest_restore(guest, patched_qemu());
    g_assert_cmphex(cache_lookup(guest, BUFFER), ==, 0);
    guest_populate_page(guest, BUFFER);
    assert_maps(guest, cache_lookup(guest, BUFFER), BUFFER, GUEST_PAGE);

    /* DMA finds its way back from the replaced mapping to VRAM's block. */
    fill_noise(guest_disk(guest), GUEST_PAGE, 1);
    g_assert_true(disk_dma(guest, false, page, GUEST_PAGE));
    assert_memory(guest, page, guest_disk(guest), GUEST_PAGE);
}

/* Before firmware has run, VRAM is still where QEMU first put it. */
static void test_before_firmware(void)
{
    g_autoptr(Guest) guest =
        START_PATCHED(.vga = "VGA", .machine_options = "dmio-poll-us=50");

    guest_restore(guest, patched_qemu());
    vga_enable(guest);
    vga_set_mode(guest, VGA_MODE_PLANAR);
    draw(guest, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(moves); i++) {
        g_test_add_data_func(moves[i].path, &moves[i], test_move);
    }
    g_test_add_func("/restore/before-firmware", test_before_firmware);
    g_test_add_func("/restore/hole-stays-a-hole", test_hole_stays_a_hole);
    return g_test_run();
}
