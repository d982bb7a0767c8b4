/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pc.h"

#include "trace-reader.h"

/* clang-format off */
#define PLAIN(first, last, family, name) \
    { first, last, family, name, NULL, ROLE_NONE }

#define REGISTER(port, family, name, write_name, role) \
    { port, port, family, name, write_name, role }

#define SERIAL(base, com) \
    REGISTER(base, "serial", com " input", com " output", ROLE_CONSOLE_DATA), \
    PLAIN((base) + 1, (base) + 2, "serial", com " interrupts and FIFO"), \
    PLAIN((base) + 3, (base) + 3, "serial", com " line control"), \
    PLAIN((base) + 4, (base) + 4, "serial", com " modem control"), \
    PLAIN((base) + 5, (base) + 5, "serial", com " line status"), \
    PLAIN((base) + 6, (base) + 6, "serial", com " modem status"), \
    PLAIN((base) + 7, (base) + 7, "serial", com " scratch")

#define IDE(base, ide) \
    REGISTER(base, "ide", ide " data", NULL, ROLE_DISK_DATA), \
    REGISTER((base) + 1, "ide", ide " error", ide " features", ROLE_NONE), \
    PLAIN((base) + 2, (base) + 2, "ide", ide " sector count"), \
    PLAIN((base) + 3, (base) + 5, "ide", ide " sector address"), \
    PLAIN((base) + 6, (base) + 6, "ide", ide " drive select"), \
    REGISTER((base) + 7, "ide", ide " status", ide " command", ROLE_NONE), \
    REGISTER((base) + 0x206, "ide", ide " alternate status", ide " control", \
             ROLE_NONE)
/* clang-format on */

static const struct pc_range ports[] = {
    SERIAL(0x3f8, "COM1"),
    SERIAL(0x2f8, "COM2"),
    SERIAL(0x3e8, "COM3"),
    SERIAL(0x2e8, "COM4"),
    IDE(0x1f0, "IDE0"),
    IDE(0x170, "IDE1"),
    PLAIN(0x0, 0xf, "dma", "ISA DMA controller 1"),
    PLAIN(0x10, 0x13, "xen", "Xen platform unplug and log"),
    PLAIN(0x20, 0x21, "pic", "interrupt controller 1"),
    PLAIN(0x40, 0x43, "pit", "interval timer"),
    PLAIN(0x60, 0x60, "keyboard", "keyboard data"),
    PLAIN(0x61, 0x61, "pit", "speaker and NMI control"),
    { 0x64, 0x64, "keyboard", "keyboard status", "keyboard command",
      ROLE_NONE },
    PLAIN(0x70, 0x70, "rtc", "CMOS index"),
    PLAIN(0x71, 0x71, "rtc", "CMOS data"),
    PLAIN(0x80, 0x80, "post", "POST code"),
    PLAIN(0x81, 0x8f, "dma", "ISA DMA pages"),
    PLAIN(0x92, 0x92, "a20", "A20 gate"),
    PLAIN(0xa0, 0xa1, "pic", "interrupt controller 2"),
    PLAIN(0xb2, 0xb3, "acpi", "APM control"),
    PLAIN(0xc0, 0xdf, "dma", "ISA DMA controller 2"),
    { 0xe9, 0xe9, "debug", "Xen debug console", NULL, ROLE_CONSOLE_DATA },
    PLAIN(0xf0, 0xf0, "fpu", "FPU error"),
    PLAIN(0x1ce, 0x1ce, "vga", "VGA VBE index"),
    PLAIN(0x1cf, 0x1d0, "vga", "VGA VBE data"),
    PLAIN(0x378, 0x37f, "parallel", "parallel port"),
    PLAIN(0x3b4, 0x3b5, "vga", "VGA CRT controller"),
    PLAIN(0x3ba, 0x3ba, "vga", "VGA status"),
    PLAIN(0x3c0, 0x3c1, "vga", "VGA attributes"),
    { 0x3c2, 0x3c2, "vga", "VGA status", "VGA output control", ROLE_NONE },
    PLAIN(0x3c4, 0x3c5, "vga", "VGA sequencer"),
    PLAIN(0x3c6, 0x3c6, "vga", "VGA palette mask"),
    PLAIN(0x3c7, 0x3c8, "vga", "VGA palette index"),
    PLAIN(0x3c9, 0x3c9, "vga", "VGA palette data"),
    PLAIN(0x3cc, 0x3cc, "vga", "VGA output control"),
    PLAIN(0x3ce, 0x3cf, "vga", "VGA graphics controller"),
    PLAIN(0x3d4, 0x3d5, "vga", "VGA CRT controller"),
    PLAIN(0x3da, 0x3da, "vga", "VGA status"),
    PLAIN(0x3f0, 0x3f5, "floppy", "floppy controller"),
    PLAIN(0x3f7, 0x3f7, "floppy", "floppy controller"),
    { 0x402, 0x402, "debug", "firmware debug console", NULL,
      ROLE_CONSOLE_DATA },
    PLAIN(0x4d0, 0x4d1, "pic", "interrupt trigger mode"),
    PLAIN(0x510, 0x510, "fw_cfg", "fw_cfg selector"),
    { 0x511, 0x511, "fw_cfg", "fw_cfg data", NULL, ROLE_FW_CFG_DATA },
    PLAIN(0x514, 0x51b, "fw_cfg", "fw_cfg DMA"),
    { 0xcf8, 0xcf8, "pci", "PCI address latch", NULL, ROLE_PCI_LATCH },
    PLAIN(0xcf9, 0xcf9, "pci", "reset control"),
    PLAIN(0xcfa, 0xcfb, "pci", "PCI mechanism probe"),
    PLAIN(0xcfc, 0xcff, "pci", "PCI config data"),
    PLAIN(0x5658, 0x5658, "vmport", "VMware port"),
    PLAIN(0xae00, 0xae17, "acpi", "ACPI PCI hotplug"),
    PLAIN(0xaf00, 0xaf1f, "acpi", "ACPI CPU hotplug"),
    PLAIN(0xafe0, 0xafe3, "acpi", "ACPI events"),
    PLAIN(0xb000, 0xb003, "acpi", "ACPI PM status"),
    PLAIN(0xb004, 0xb005, "acpi", "ACPI PM control"),
    PLAIN(0xb008, 0xb00b, "acpi", "ACPI PM timer"),
    PLAIN(0xb100, 0xb13f, "smbus", "SMBus"),
    { 0 },
};

static const struct pc_range memory[] = {
    { 0xa0000, 0xaffff, "vga", "VGA font or graphics memory", NULL,
      ROLE_MEMORY },
    { 0xb0000, 0xb7fff, "vga", "VGA monochrome screen", NULL, ROLE_MEMORY },
    { 0xb8000, 0xbffff, "vga", "VGA text screen", NULL, ROLE_MEMORY },
    PLAIN(0xfec00000, 0xfec00fff, "apic", "I/O APIC"),
    PLAIN(0xfed00000, 0xfed003ff, "hpet", "HPET"),
    PLAIN(0xfed40000, 0xfed44fff, "tpm", "TPM"),
    PLAIN(0xfee00000, 0xfeefffff, "apic", "local APIC or MSI"),
    { 0 },
};

const struct pc_range *pc_find_range(uint8_t type, uint64_t addr)
{
    if (type != TRACE_PIO && type != TRACE_MMIO) {
        return NULL;
    }
    for (const struct pc_range *range = type == TRACE_PIO ? ports : memory;
         range->name; range++) {
        if (addr >= range->first && addr <= range->last) {
            return range;
        }
    }
    return NULL;
}

const char *pc_pci_function(uint32_t sbdf)
{
    static const char *const functions[] = {
        [0x00] = "host bridge", [0x08] = "ISA bridge", [0x09] = "IDE",
        [0x0a] = "USB",         [0x0b] = "ACPI",
    };

    return sbdf < G_N_ELEMENTS(functions) ? functions[sbdf] : NULL;
}

const char *pc_fw_cfg_item(uint16_t key)
{
    static const char *const items[] = {
        [0x00] = "signature",
        [0x01] = "features",
        [0x02] = "UUID",
        [0x03] = "RAM size",
        [0x04] = "no graphics",
        [0x05] = "CPU count",
        [0x06] = "machine ID",
        [0x07] = "kernel address",
        [0x08] = "kernel size",
        [0x09] = "kernel command line",
        [0x0a] = "initrd address",
        [0x0b] = "initrd size",
        [0x0c] = "boot device",
        [0x0d] = "NUMA",
        [0x0e] = "boot menu",
        [0x0f] = "CPU limit",
        [0x10] = "kernel entry",
        [0x11] = "kernel data",
        [0x12] = "initrd data",
        [0x13] = "command line address",
        [0x14] = "command line size",
        [0x15] = "command line data",
        [0x16] = "setup address",
        [0x17] = "setup size",
        [0x18] = "setup data",
        [0x19] = "file directory",
    };

    return key < G_N_ELEMENTS(items) ? items[key] : NULL;
}
