/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Phases, devices' names, causes and remedies, on boots that are made here. */
#include "findings.h"
#include "made-log.h"

#define MS_US 1000
#define SLOT(n) ((uint64_t)(n) << 35)

static void config(uint64_t addr, uint32_t value)
{
    out(0xcf8, 0);
    request(TRACE_PCI_CONFIG, false, addr, value, 1, 4);
}

static void mmio(bool is_read, uint64_t addr)
{
    request(TRACE_MMIO, is_read, addr, 0, 1, 4);
}

/* It places a VGA card, an RTL8139, AHCI, NVMe and UHCI in slots 3 to 7. */
static void hvmloader(void)
{
    out(0xcf8, 0x80000860);
    config(SLOT(3) | 0x10, 0xf1000008);
    config(SLOT(3) | 0x18, 0xf2000000);
    config(SLOT(4) | 0x10, 0xc101);
    config(SLOT(4) | 0x14, 0xf2001000);
    config(SLOT(4) | 0x30, 0xf2040000);
    config(SLOT(5) | 0x20, 0xc201);
    config(SLOT(5) | 0x24, 0xf2002000);
    config(SLOT(6) | 0x10, 0xf2004004);
    config(SLOT(7) | 0x20, 0xc221);
    out(0x70, 0x35);
    out(0x71, 0xf);
}

static void enter_seabios(void)
{
    out(0x70, 0x8f);
    in(0x71, 1);
    in(0x92, 1);
    out(0x92, 2);
}

static void start_seabios(void)
{
    hvmloader();
    enter_seabios();
    chatter(100);
}

static void start_boot_loader(void)
{
    start_seabios();
    enter_seabios();
}

static void start_ovmf(void)
{
    hvmloader();
    in(0xcf8, 1);
    chatter(100);
}

static void sleep_in_seabios(int ticks)
{
    for (int i = 0; i < ticks; i++) {
        in(0x92, 1);
        now_us += 55 * MS_US;
    }
}

static void read_by_pio(uint16_t base, uint8_t command, int commands)
{
    for (int i = 0; i < commands; i++) {
        out(base + 2, 64);
        out(base + 7, command);
        for (int sector = 0; sector < 64; sector++) {
            in(base + 7, 1);
            request(TRACE_PIO, true, base, 0x8000, 256, 2);
            in(base + 0x206, 1);
        }
    }
}

static void print(const char *text, int times)
{
    for (int i = 0; i < times; i++) {
        for (const char *next = text; *next; next++) {
            in(0x3fd, 1);
            out(0x3f8, *next);
        }
    }
}

typedef struct result {
    struct profile *profile;
    struct findings findings;
} Result;

static void result_clear(struct result *result)
{
    findings_clear(&result->findings);
    profile_free(result->profile);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Result, result_clear)

static struct result conclude(void)
{
    struct result result = { .profile = analyse() };

    findings_init(&result.findings, result.profile);
    return result;
}

static const struct advice *assert_answer(const struct result *result,
                                          const char *name, enum remedy remedy)
{
    const struct cause *cause = result->findings.causes->pdata[0];

    g_assert_cmpstr(cause->name, ==, name);
    g_assert_cmpint(cause->remedy, ==, remedy);
    return findings_advice(&result->findings, remedy);
}

static void test_grub_boot(void)
{
    g_auto(Result) result = { 0 };
    const struct phase *phases;
    const struct advice *advice;

    start_seabios();
    config(SLOT(3) | 0x30, 0xf2010001);
    in(0x3da, 20);
    sleep_in_seabios(2);
    in(0x3da, 18);
    in(0x64, 1);
    enter_seabios();
    read_by_pio(0x1f0, 0x20, 70);
    now_us += 300 * MS_US;
    in(0x10, 1);
    chatter(10);
    result = conclude();
    phases = result.profile->phases;
    g_assert_cmpuint(phases[TRACE_HVMLOADER].cost.requests, ==, 21);
    g_assert_cmpuint(phases[TRACE_OPTION_ROM].cost.requests, ==, 41);
    g_assert_cmpuint(phases[TRACE_SEABIOS].cost.requests, ==, 110);
    g_assert_cmpuint(phases[TRACE_BOOT_LOADER].cost.requests, ==, 70 * 194);
    g_assert_cmpuint(phases[TRACE_DECOMPRESSOR].wall_ns, ==, 300010 * US);
    g_assert_cmpuint(phases[TRACE_KERNEL].cost.requests, ==, 11);

    /* The status reads go with the data, and each command costs 11 instead. */
    advice = &g_array_index(result.findings.advice, struct advice, 0);
    g_assert_cmpint(advice->remedy, ==, REMEDY_DISK_DMA);
    g_assert_cmpuint(advice->round_trips, ==, 70 * (194 - 11) - 1);
    g_assert_false(advice->predicts_time);
}

static void test_direct_boot(void)
{
    g_auto(Result) result = { 0 };

    start_boot_loader();
    out(0x510, 0x11);
    for (int i = 0; i < 600; i++) {
        request(TRACE_PIO, true, 0x511, 0x100000, 4096, 1);
    }
    out(0xf0, 0);
    now_us += 300 * MS_US;
    out(0x3fb, 3);
    result = conclude();
    g_assert_cmpuint(result.profile->phases[TRACE_OPTION_ROM].cost.requests, ==,
                     601);
    g_assert_cmpuint(result.profile->phases[TRACE_DECOMPRESSOR].wall_ns, ==,
                     300010 * US);
    g_assert_cmpuint(
        findings_advice(&result.findings, REMEDY_FW_CFG_DMA)->round_trips, ==,
        600);
}

static void test_cdrom(void)
{
    g_auto(Result) result = { 0 };

    start_boot_loader();
    read_by_pio(0x170, 0xa0, 5);
    result = conclude();
    assert_answer(&result, "CD-ROM on IDE1", REMEDY_DISK_DMA);
}

static void test_seabios_is_no_remedy_for_ovmf(void)
{
    g_auto(Result) result = { 0 };

    start_ovmf();
    print("BdsDxe: starting Boot0001\n", 1);
    read_by_pio(0x170, 0xa0, 5);
    result = conclude();
    g_assert_cmpuint(result.profile->phases[TRACE_BOOT_LOADER].cost.requests,
                     ==, 5 * 194);
    g_assert_null(findings_advice(&result.findings, REMEDY_DISK_DMA));
}

static void test_dma_in_use(void)
{
    g_auto(Result) result = { 0 };

    start_boot_loader();
    for (int i = 0; i < 100; i++) {
        out(0x1f7, 0xc8);
        in(0x1f7, 20);
    }
    result = conclude();
    g_assert_null(findings_advice(&result.findings, REMEDY_DISK_DMA));
}

static void test_boot_menu(void)
{
    g_auto(Result) result = { 0 };
    const struct advice *advice;

    start_seabios();
    sleep_in_seabios(46);
    enter_seabios();
    /* This wait is for something else, since the boot has begun. */
    sleep_in_seabios(40);
    chatter(1);
    result = conclude();
    advice =
        assert_answer(&result, "wait: SeaBIOS's boot menu", REMEDY_BOOT_MENU);
    g_assert_true(advice->predicts_time);
    g_assert_cmpuint(advice->saving_ns, ==, 46 * 55010 * US);
}

/* With the Xen series, the menu's reads of the A20 gate never reach QEMU. */
static void test_silent_boot_menu(void)
{
    g_auto(Result) result = { 0 };

    start_seabios();
    now_us += 2550 * MS_US;
    enter_seabios();
    result = conclude();
    assert_answer(&result, "wait: SeaBIOS's boot menu", REMEDY_BOOT_MENU);
}

static void test_timeout(void)
{
    g_auto(Result) result = { 0 };

    start_seabios();
    for (int i = 0; i < 3000; i++) {
        mmio(true, 0xf2002190);
        in(0x92, 1);
        now_us += 10 * MS_US;
    }
    chatter(1);
    result = conclude();
    assert_answer(&result,
                  "wait: AHCI port 1 interrupt status, until SeaBIOS's timeout "
                  "of 32 s",
                  REMEDY_AHCI_TIMEOUT);
    g_assert_null(findings_advice(&result.findings, REMEDY_XEN_SERIES));
}

static void test_nvme_is_named(void)
{
    g_auto(Result) result = { 0 };

    start_boot_loader();
    mmio(false, 0xf2004014);
    for (int i = 0; i < 200; i++) {
        in(0x92, 1);
        mmio(false, 0xf2005008);
        mmio(false, 0xf200500c);
    }
    result = conclude();
    assert_answer(&result, "NVMe", REMEDY_XEN_SERIES);
    loop_titled(result.profile, "cycle: NVMe queue 1 submission doorbell");
}

/* Xen's trace has the probes of absent functions, more than there are sites. */
static void test_scan_leaves_room_for_later_ports(void)
{
    g_auto(Result) result = { 0 };

    start_boot_loader();
    for (uint64_t slot = 8; slot < 256 * 32; slot++) {
        request(TRACE_PCI_CONFIG, true, SLOT(slot), UINT32_MAX, 1, 4);
    }
    read_by_pio(0x1f0, 0x20, 60);
    result = conclude();
    assert_answer(&result, "disk on IDE0", REMEDY_DISK_DMA);
    g_assert_cmpuint(result.profile->sites.overflow->cost.requests, ==, 0);
}

static void test_trapping_video_memory(void)
{
    g_auto(Result) result = { 0 };

    start_ovmf();
    config(SLOT(3) | 0x10, 0x81000000);
    for (int i = 0; i < 1000; i++) {
        mmio(false, 0x81000000 + 4 * i);
    }
    result = conclude();
    g_assert_cmpuint(assert_answer(&result, "VGA video memory that traps",
                                   REMEDY_VIDEO_MEMORY)
                         ->round_trips,
                     ==, 1000);
}

static void test_nic_rom(void)
{
    g_auto(Result) result = { 0 };

    start_ovmf();
    for (int i = 0; i < 1000; i++) {
        mmio(true, 0xf2040000 + 4 * i);
    }
    result = conclude();
    g_assert_cmpstr(
        assert_answer(&result, "RTL8139 NIC option ROM", REMEDY_NIC_ROM)
            ->steps[0],
        ==, "device_model_args_hvm = [\"-global\", \"rtl8139.romfile=\"]");
}

static void test_serial_output(void)
{
    g_auto(Result) firmware = { 0 };
    g_auto(Result) kernel = { 0 };

    start_ovmf();
    print("a line\n", 100);
    firmware = conclude();
    assert_answer(&firmware, "serial port COM1", REMEDY_NO_SERIAL);
    start_boot_loader();
    in(0x10, 1);
    print("a line\n", 100);
    kernel = conclude();
    assert_answer(&kernel, "serial port COM1", REMEDY_CONSOLE);
    g_assert_null(findings_advice(&kernel.findings, REMEDY_NO_SERIAL));
}

/* Two loops serve PCI, and each is smaller than the serial port's one. */
static void test_cause_outranks_its_loops(void)
{
    g_auto(Result) result = { 0 };

    for (int i = 0; i < 200; i++) {
        config(SLOT(2 + i / 100) | 4, 7);
    }
    print("x", 150);
    result = conclude();
    g_assert_cmpstr(
        ((struct loop *)result.profile->ranked_loops->pdata[0])->title, ==,
        "cycle: COM1 output");
    assert_answer(&result, PCI_CONFIGURATION, REMEDY_XEN_SERIES);
}

/* The second period is just long enough to count as a silence. */
static void test_idle_is_idle(void)
{
    for (uint64_t period_ms = 247; period_ms < 260; period_ms += 8) {
        g_auto(Result) result = { 0 };

        start_boot_loader();
        in(0x10, 1);
        print("login: ", 50);
        for (int i = 0; i < 100; i++) {
            in(0xc230, 1);
            in(0xc232, 1);
            now_us += period_ms * MS_US;
        }
        result = conclude();
        assert_answer(&result, "serial port COM1", REMEDY_CONSOLE);
        loop_titled(result.profile, "idle: USB UHCI port 0 status");
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/findings/grub-boot", test_grub_boot);
    g_test_add_func("/findings/direct-boot", test_direct_boot);
    g_test_add_func("/findings/cdrom", test_cdrom);
    g_test_add_func("/findings/ovmf", test_seabios_is_no_remedy_for_ovmf);
    g_test_add_func("/findings/dma-in-use", test_dma_in_use);
    g_test_add_func("/findings/boot-menu", test_boot_menu);
    g_test_add_func("/findings/silent-boot-menu", test_silent_boot_menu);
    g_test_add_func("/findings/timeout", test_timeout);
    g_test_add_func("/findings/nvme", test_nvme_is_named);
    g_test_add_func("/findings/scan", test_scan_leaves_room_for_later_ports);
    g_test_add_func("/findings/video-memory", test_trapping_video_memory);
    g_test_add_func("/findings/nic-rom", test_nic_rom);
    g_test_add_func("/findings/serial", test_serial_output);
    g_test_add_func("/findings/causes", test_cause_outranks_its_loops);
    g_test_add_func("/findings/idle", test_idle_is_idle);
    return g_test_run();
}
