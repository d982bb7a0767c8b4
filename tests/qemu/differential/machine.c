/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Builds the machine that the scenes play on. */
#include "run.h"

#include <linux/pci_regs.h>

#define VGA_WINDOW_END 0xc0000
#define CIRRUS_UNLOCK 0x12

static void start_qemu(Run *run, const char *qemu)
{
    int rom = noise_file(OPTION_ROM_SIZE, any_value(run));
    int disk = noise_file(DISK_SIZE, any_value(run));
    g_autoptr(GBytes) item = noise(FW_CFG_FILE_SIZE, any_value(run));
    /* Only CompactFlash, which came with 8.0, has 8-bit transfers. */
    g_autofree char *line = g_strdup_printf(
        "-global VGA.vgamem_mb=4 -global cirrus-vga.vgamem_mb=4 "
        "-chardev ringbuf,id=serial,size=1M -serial chardev:serial "
        "-device pc-testdev -device rtl8139,addr=4,romfile= "
        "-device ne2k_pci,addr=5,romfile=/proc/%d/fd/%d "
        "-device pci-testdev,addr=6 "
        "-device pci-bridge,id=bridge,chassis_nr=1,addr=8 "
        "-device pci-serial,bus=bridge,addr=7 "
        "-drive file=/proc/%d/fd/%d,format=raw,if=none,id=second "
        "-device %s,drive=second,bus=ide.0,unit=1",
        getpid(), rom, getpid(), disk,
        qemu_is_at_least(8) ? "ide-cf" : "ide-hd");
    g_auto(GStrv) args = g_strsplit(line, " ", -1);

    run->guest = guest_start(&(struct guest_config){
        .qemu = qemu,
        .machine_options = run->machine_options,
        .args = (const char *const *)args,
        .ram = GFN_LOW_RAM_END * GUEST_PAGE + HIGH_RAM_SIZE,
        .backing = LOW_RAM_SIZE + HIGH_RAM_SIZE,
        .vcpus = VCPUS,
        .fw_cfg = item,
        .disk_size = DISK_SIZE,
        .cdrom_size = CDROM_SIZE,
        .vga = run->cirrus ? "cirrus-vga" : "VGA",
        .spin_us = 1,
        .timeout_s = TIMEOUT_S,
        .may_fail = true,
    });
    run->second_disk = g_mapped_file_new_from_fd(disk, false, NULL);
    close(rom);
    close(disk);
}

static void set_up_devices(Run *run)
{
    Guest *guest = run->guest;

    /* Stops the guest's clock, so that no device's timer ever fires. */
    GUEST_CALL(guest, "cpu_disable_ticks", 0);

    run->fw_cfg_file = fw_cfg_find(guest, FW_CFG_TEST_FILE);
    pci_place_bar(guest, PCI_IDE, 4, IDE_BUS_MASTER);
    pci_place_bar(guest, PCI_RTL8139, 0, RTL8139_PORTS);
    pci_place_bar(guest, PCI_RTL8139, 1, RTL8139_MEMORY);
    pci_place_bar(guest, PCI_NE2000, 0, NE2000_PORTS);
    pci_write(guest, PCI_NE2000, PCI_ROM_ADDRESS, 4,
              OPTION_ROM | PCI_ROM_ADDRESS_ENABLE);
    pci_write(guest, PCI_NE2000, PCI_COMMAND, 2,
              PCI_COMMAND_IO | PCI_COMMAND_MEMORY);
    pci_place_bar(guest, PCI_TESTDEV, 0, PCI_TESTDEV_MEMORY);
    pci_place_bar(guest, PCI_TESTDEV, 1, PCI_TESTDEV_PORTS);

    vga_enable(guest);
    vga_set_mode(guest, VGA_MODE_PLANAR);
    if (run->cirrus) {
        vga_write_register(guest, VGA_SEQUENCER, 6, CIRRUS_UNLOCK);
    }
}

static void watch_ram(Run *run, enum watch_id id, uint64_t start, uint64_t end)
{
    write_noise(run->guest, start, end - start, any_value(run));
    watch_memory(
        run, id,
        (struct watch){ "RAM changed", start, end - start, NULL, NULL });
}

static void watch_host(Run *run, enum watch_id id, const char *what,
                       uint64_t address, uint8_t *host, uint64_t size)
{
    watch_memory(run, id, (struct watch){ what, address, size, host, NULL });
}

static void fill_and_watch_memory(Run *run)
{
    /* VRAM keeps its frames wherever the guest puts it. */
    uint8_t *vram = guest_memory(run->guest, VGA_FRAMEBUFFER);

    g_assert_true(guest_memory(run->guest, VGA_FRAMEBUFFER + VRAM_SIZE - 1) ==
                  vram + VRAM_SIZE - 1);
    fill_noise(vram, VRAM_SIZE, any_value(run));
    fill_noise(guest_disk(run->guest), DISK_SIZE, any_value(run));
    fill_noise(guest_cdrom(run->guest), CDROM_SIZE, any_value(run));

    watch_ram(run, WATCH_BASE_RAM, 0, VGA_WINDOW);
    watch_ram(run, WATCH_LOW_RAM, VGA_WINDOW_END, LOW_RAM_SIZE);
    watch_ram(run, WATCH_HIGH_RAM, HIGH_RAM, HIGH_RAM + HIGH_RAM_SIZE);
    watch_host(run, WATCH_VRAM, "VRAM changed", VGA_FRAMEBUFFER, vram,
               VRAM_SIZE);
    watch_host(run, WATCH_DISK, "the disk changed", 0, guest_disk(run->guest),
               DISK_SIZE);
    watch_host(run, WATCH_SECOND_DISK, "the second disk changed", 0,
               (uint8_t *)g_mapped_file_get_contents(run->second_disk),
               DISK_SIZE);
}

void machine_start(Run *run, const char *qemu)
{
    run->scene = "start";
    run->rand = g_rand_new_with_seed(run->seed);
    run->cirrus = run->seed % 2;
    start_qemu(run, qemu);
    observe(run, "start", 0, NULL, 0);
    set_up_devices(run);
    observe(run, "set-up", 0, NULL, 0);
    run->synthetic = add_synthetic_devices(run);
    fill_and_watch_memory(run);
}

void machine_stop(Run *run)
{
    run->scene = "stop";
    observe_all_memory(run);
    guest_stop(run->guest);
    observe(run, "clean exit", 0, NULL, 0);

    for (unsigned id = 0; id < WATCHES; id++) {
        g_free(run->watches[id].copy);
    }
    g_free(run->synthetic);
    g_mapped_file_unref(run->second_disk);
    guest_free(run->guest);
    g_rand_free(run->rand);
}
