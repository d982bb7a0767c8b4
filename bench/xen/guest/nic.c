/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sends frames from one e1000 to another, through scattered buffers. */
#include "guest.h"

enum {
    E1000_ID = 0x100e8086,
    RING = 8,
    FRAMES = 64,
    LONGEST = 1514
};
/* Registers, counted in words. A ring's are relative to its base. */
enum {
    RECEIVE_CONTROL = 0x100 / 4,
    TRANSMIT_CONTROL = 0x400 / 4
};
enum {
    RECEIVE_RING = 0x2800 / 4,
    TRANSMIT_RING = 0x3800 / 4
};
enum {
    RING_BYTES = 2,
    RING_TAIL = 6
};
enum {
    ENABLE = 2,
    PROMISCUOUS = 0x8018,
    STRIP_CRC = 1 << 26
};
enum {
    END_AND_REPORT = 9,
    DONE = 1
};

typedef struct Descriptor {
    uint64_t address;
    uint16_t bytes;
    uint8_t checksum_offset, command, status, rest[3];
} Descriptor;

typedef struct Ring {
    _Alignas(128) volatile Descriptor slots[RING];
    volatile uint32_t *registers;
} Ring;

static volatile uint32_t *open_card(uint32_t device, Ring *ring, unsigned base)
{
    volatile uint32_t *card = (uint32_t *)(uintptr_t)pci_enable_bar(device, 0);

    ring->registers = card + base;
    ring->registers[0] = (uintptr_t)ring->slots;
    ring->registers[RING_BYTES] = sizeof(ring->slots);
    return card;
}

static volatile Descriptor *submit(Ring *ring, unsigned frame, uint8_t *buffer,
                                   uint16_t bytes)
{
    volatile Descriptor *slot = &ring->slots[frame % RING];

    slot->address = (uintptr_t)buffer;
    slot->bytes = bytes;
    slot->command = END_AND_REPORT;
    slot->status = 0;
    ring->registers[RING_TAIL] = (frame + 1) % RING;
    return slot;
}

void step_nic_dma(void)
{
    static Ring out, in;
    uint32_t sender = pci_find(E1000_ID, 0);
    uint32_t receiver = pci_find(E1000_ID, sender);

    open_card(sender, &out, TRANSMIT_RING)[TRANSMIT_CONTROL] = ENABLE;
    open_card(receiver, &in, RECEIVE_RING)[RECEIVE_CONTROL] =
        ENABLE | PROMISCUOUS | STRIP_CRC;

    for (unsigned frame = 0; frame < FRAMES; frame++) {
        /* Both buffers straddle two buckets of the map cache. */
        uint8_t *from = ARENA + (frame % 7 + 1) * MIB - frame - 1;
        uint8_t *to = from + 8 * MIB;
        uint16_t bytes = LONGEST - 21 * frame;
        volatile Descriptor *arrival = submit(&in, frame, to, 0);

        fill_pattern(from, bytes, frame);
        submit(&out, frame, from, bytes);
        while (!(arrival->status & DONE)) {
            yield();
        }
        check("a frame's length", arrival->bytes, bytes);
        check_pattern("a frame", to, bytes, frame);
    }
}
