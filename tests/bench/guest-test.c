/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The stand-in and the guest's drivers, against stock QEMU. */
#include "drivers.h"

#include <linux/pci_regs.h>
#include <signal.h>

#define BUFFER (2 * MiB)
#define SCRATCH MiB
#define DATA_SIZE (16 * KiB)

static uint8_t data[DATA_SIZE];

static Guest *start(struct guest_config config)
{
    config.qemu = g_getenv("DMIO_QEMU_STOCK");
    g_assert_nonnull(config.qemu);
    return guest_start(&config);
}

static void assert_holds_data(Guest *guest, uint64_t address)
{
    uint8_t held[DATA_SIZE];

    guest_read(guest, address, held, sizeof(held));
    g_assert_cmpmem(held, sizeof(held), data, sizeof(data));
}

static void test_fw_cfg(void)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(data, sizeof(data));
    g_autoptr(Guest) guest = start((struct guest_config){ .fw_cfg = bytes });
    uint16_t key = fw_cfg_find(guest, FW_CFG_TEST_FILE);
    uint64_t before;

    fw_cfg_select(guest, key);
    before = guest_requests(guest);
    guest_ins(guest, FW_CFG_DATA, 1, BUFFER + 1, DATA_SIZE);
    g_assert_cmpuint(guest_requests(guest) - before, ==, 5);
    assert_holds_data(guest, BUFFER + 1);
    if (fw_cfg_has_dma(guest)) {
        fw_cfg_dma_read(guest, key, 2 * BUFFER, DATA_SIZE, SCRATCH);
        assert_holds_data(guest, 2 * BUFFER);
    }
}

static void test_ide(void)
{
    g_autoptr(Guest) guest =
        start((struct guest_config){ .disk_size = MiB, .cdrom_size = MiB });
    struct ide_segment segment = { 3 * BUFFER, DATA_SIZE };
    unsigned sectors = DATA_SIZE / IDE_SECTOR;

    memcpy(guest_cdrom(guest) + ATAPI_SECTOR, data, DATA_SIZE);
    atapi_read(guest, 1, DATA_SIZE / ATAPI_SECTOR, BUFFER, 2);
    assert_holds_data(guest, BUFFER);

    ide_pio(guest, IDE_WRITE_MULTIPLE, 3, sectors, BUFFER, 4);
    g_assert_cmpmem(guest_disk(guest) + 3 * IDE_SECTOR, DATA_SIZE, data,
                    DATA_SIZE);
    ide_pio(guest, IDE_READ_SECTORS, 3, sectors, 2 * BUFFER, 2);
    assert_holds_data(guest, 2 * BUFFER);

    ide_dma_start(guest, false, 3, &segment, 1, SCRATCH);
    g_assert_true(ide_dma_finish(guest));
    assert_holds_data(guest, segment.address);
    g_assert_cmpuint(guest_isa_edges(guest, IDE_DISK_IRQ), >, 0);
}

static void test_vga(const void *model)
{
    g_autoptr(Guest) guest = start((struct guest_config){ .vga = model });
    uint8_t planes[4];

    vga_enable(guest);
    vga_set_mode(guest, VGA_MODE_PLANAR);
    g_assert_true(guest_ring_push(guest, IOREQ_TYPE_COPY, VGA_WINDOW, 1, 0x5a));
    g_assert_cmphex(guest_mmio_read(guest, VGA_WINDOW, 1), ==, 0x5a);
    guest_read(guest, VGA_FRAMEBUFFER, planes, sizeof(planes));
    g_assert_cmpmem(planes, 4, "\x5a\x5a\x5a\x5a", 4);
}

static void test_balloon(void)
{
    g_autoptr(Guest) guest = start((struct guest_config){ 0 });
    uint8_t *old = guest_memory(guest, BUFFER);

    *old = 7;
    g_assert_cmpuint(guest_mmio_read(guest, BUFFER, 1), ==, 7);
    g_assert_cmpuint(guest_counter(guest, COUNT_BYTES_MAPPED), >, 0);
    guest_swap_page(guest, BUFFER);
    g_assert_cmpuint(guest_mmio_read(guest, BUFFER, 1), ==, 7);
    g_assert_true(guest_frame_is_mapped(guest, old));
    guest_invalidate(guest);
    g_assert_false(guest_frame_is_mapped(guest, old));
    g_assert_cmpuint(guest_mmio_read(guest, BUFFER, 1), ==, 0);
}

static void test_dirty_log(void)
{
    g_autoptr(Guest) guest = start((struct guest_config){ 0 });
    g_autoptr(GArray) gfns = NULL;

    guest_log_dirty(guest, true);
    guest_ins(guest, 0x80, 1, BUFFER - 1, 2);
    gfns = guest_take_dirty(guest);
    g_assert_cmpuint(gfns->len, ==, 2);
    g_assert_cmpuint(g_array_index(gfns, uint64_t, 1), ==, BUFFER / GUEST_PAGE);
}

static void test_call(void)
{
    g_autoptr(Guest) guest = start((struct guest_config){ 0 });
    uint8_t seen[DATA_SIZE];
    uint64_t pointer;

    guest_write(guest, BUFFER, data, DATA_SIZE);
    pointer = guest_map_cache(guest, BUFFER, DATA_SIZE, true);
    g_assert_true(guest_peek(guest, pointer, seen, DATA_SIZE));
    g_assert_cmpmem(seen, DATA_SIZE, data, DATA_SIZE);
    GUEST_CALL(guest, "xen_invalidate_map_cache_entry", pointer);
}

static void test_restore(void)
{
    g_autoptr(Guest) guest = start((struct guest_config){ .vga = "VGA" });

    vga_enable(guest);
    vga_set_mode(guest, VGA_MODE_PLANAR);
    guest_mmio_write(guest, VGA_WINDOW, 1, 0x33);
    guest_restore(guest, g_getenv("DMIO_QEMU_STOCK"));
    g_assert_cmphex(pci_read(guest, PCI_VGA, PCI_BASE_ADDRESS_0, 4) & ~0xfU, ==,
                    VGA_FRAMEBUFFER);
    g_assert_cmphex(guest_mmio_read(guest, VGA_WINDOW, 1), ==, 0x33);
}

static void test_death(void)
{
    g_autoptr(Guest) guest = start((struct guest_config){ .may_fail = true });

    kill(guest_qemu_pid(guest), SIGKILL);
    g_assert_cmphex(guest_in(guest, 0x71, 4), ==, UINT32_MAX);
    g_assert_nonnull(strstr(guest_error(guest), "died of signal 9"));
}

static void test_cut_rep(void)
{
    ioreq_t rest = { .type = IOREQ_TYPE_PIO,
                     .size = 4,
                     .count = 1030,
                     .data_is_ptr = true,
                     .data = GUEST_PAGE - 10 };

    g_assert_cmpuint(guest_cut_rep(&rest).count, ==, 2);
    g_assert_cmpuint(guest_cut_rep(&rest).count, ==, 1); /* straddles */
    g_assert_cmpuint(guest_cut_rep(&rest).count, ==, 1023);
    g_assert_cmpuint(rest.count, ==, 4);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < sizeof(data); i++) {
        data[i] = g_test_rand_int();
    }
    g_test_add_func("/guest/cut-rep", test_cut_rep);
    g_test_add_func("/guest/fw-cfg", test_fw_cfg);
    g_test_add_func("/guest/ide", test_ide);
    g_test_add_data_func("/guest/vga/standard", "VGA", test_vga);
    g_test_add_data_func("/guest/vga/cirrus", "cirrus-vga", test_vga);
    g_test_add_func("/guest/balloon", test_balloon);
    g_test_add_func("/guest/dirty-log", test_dirty_log);
    g_test_add_func("/guest/call", test_call);
    g_test_add_func("/guest/restore", test_restore);
    g_test_add_func("/guest/death", test_death);
    return g_test_run();
}
