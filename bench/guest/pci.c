/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "drivers.h"

#include <linux/pci_regs.h>

static uint32_t config_request(Guest *guest, uint8_t dir, uint16_t bdf,
                               unsigned reg, unsigned size, uint32_t value)
{
    return guest_request(guest, &(ioreq_t){ .type = IOREQ_TYPE_PCI_CONFIG,
                                            .dir = dir,
                                            .addr = (uint64_t)bdf << 32 | reg,
                                            .size = size,
                                            .count = 1,
                                            .data = value });
}

uint32_t pci_read(Guest *guest, uint16_t bdf, unsigned reg, unsigned size)
{
    return config_request(guest, IOREQ_READ, bdf, reg, size, 0);
}

void pci_write(Guest *guest, uint16_t bdf, unsigned reg, unsigned size,
               uint32_t value)
{
    config_request(guest, IOREQ_WRITE, bdf, reg, size, value);
}

void pci_place_bar(Guest *guest, uint16_t bdf, unsigned bar, uint32_t address)
{
    unsigned reg = PCI_BASE_ADDRESS_0 + 4 * bar;
    bool is_io = pci_read(guest, bdf, reg, 4) & PCI_BASE_ADDRESS_SPACE_IO;

    pci_write(guest, bdf, reg, 4, address);
    pci_write(guest, bdf, PCI_COMMAND, 2,
              pci_read(guest, bdf, PCI_COMMAND, 2) | PCI_COMMAND_MASTER |
                  (is_io ? PCI_COMMAND_IO : PCI_COMMAND_MEMORY));
}
