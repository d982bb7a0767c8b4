/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The primary master of the PIIX3, polled. */
#include "guest.h"

enum {
    COUNT = 0x1f2,
    LBA = 0x1f3,
    COMMAND = 0x1f7,
    STATUS = 0x1f7
};
enum {
    CONTROL = 0x3f6,
    NO_INTERRUPTS = 2,
    USE_LBA = 0xe0,
    SECTOR = 512
};
enum {
    ERROR = 1,
    WANTS_DATA = 8,
    BUSY = 0x80
};
enum {
    READ_MULTIPLE = 0xc4,
    WRITE_MULTIPLE = 0xc5,
    SET_MULTIPLE = 0xc6,
    READ_DMA = 0xc8,
    WRITE_DMA = 0xca,
};
enum {
    MASTER_BAR = 4,
    MASTER_TABLE = 4,
    START = 1,
    TO_MEMORY = 8
};

static uint16_t bus_master;

static void expect_status(uint8_t expected)
{
    uint8_t status;

    do {
        status = inb(STATUS);
    } while (status & BUSY);
    check("IDE status", status & (ERROR | WANTS_DATA), expected);
}

static void issue(uint8_t command, uint32_t offset, uint32_t bytes)
{
    /* Scratch comes first: dm_restrict allows no write past 256 KiB. */
    uint32_t position = (offset + IDE_SCRATCH) % (2 * PATTERN_SIZE);
    uint32_t address = position / SECTOR | (uint32_t)USE_LBA << 24;

    for (unsigned i = 0; i < 4; i++) {
        outb(LBA + i, address >> 8 * i);
    }
    outb(COUNT, bytes / SECTOR);
    outb(COMMAND, command);
}

void ide_init(void)
{
    bus_master = pci_enable_bar(PCI_IDE, MASTER_BAR);
    outb(CONTROL, NO_INTERRUPTS);
    issue(SET_MULTIPLE, 0, IDE_BLOCK);
    expect_status(0);
}

void ide_start_block(Direction direction, uint32_t offset)
{
    issue(direction == READ ? READ_MULTIPLE : WRITE_MULTIPLE, offset,
          IDE_BLOCK);
    expect_status(WANTS_DATA);
}

void ide_finish_block(void)
{
    expect_status(0);
}

void ide_start_dma(Direction direction, uint32_t offset,
                   uint8_t *const pages[IDE_DMA_PAGES])
{
    static _Alignas(PAGE) struct {
        uint32_t address;
        uint16_t bytes, flags;
    } table[IDE_DMA_PAGES];
    enum {
        LAST = 0x8000
    };

    for (unsigned i = 0; i < IDE_DMA_PAGES; i++) {
        table[i].address = (uintptr_t)pages[i];
        table[i].bytes = PAGE;
        table[i].flags = i == IDE_DMA_PAGES - 1 ? LAST : 0;
    }
    outl(bus_master + MASTER_TABLE, (uintptr_t)table);
    issue(direction == READ ? READ_DMA : WRITE_DMA, offset,
          IDE_DMA_PAGES * PAGE);
    outb(bus_master, START | (direction == READ ? TO_MEMORY : 0));
}

bool ide_await_dma(void)
{
    uint8_t status;

    do {
        status = inb(STATUS);
    } while (status & (BUSY | WANTS_DATA));
    outb(bus_master, 0);
    return !(status & ERROR);
}

void ide_finish_dma(void)
{
    check("the success of DMA", ide_await_dma(), true);
}
