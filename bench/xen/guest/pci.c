/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "guest.h"

enum {
    COMMAND = 4,
    FIRST_BAR = 0x10,
    SLOTS = 32,
    IO_MEMORY_MASTER = 7
};

uint32_t pci_read(uint32_t address)
{
    outl(PCI_LATCH, address);
    return inl(PCI_DATA);
}

uint32_t pci_find(uint32_t id, uint32_t after)
{
    for (uint32_t slot = 0; slot < SLOTS; slot++) {
        uint32_t device = PCI_DEVICE(slot, 0);

        if (device > after && pci_read(device) == id) {
            return device;
        }
    }
    fail("PCI device", ~0U, id);
}

uint32_t pci_enable_bar(uint32_t device, unsigned bar)
{
    outl(PCI_LATCH, device + COMMAND);
    outw(PCI_DATA, IO_MEMORY_MASTER);
    return pci_read(device + FIRST_BAR + 4 * bar) & ~0xfU;
}
