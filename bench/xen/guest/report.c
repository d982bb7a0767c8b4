/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "guest.h"

enum {
    SERIAL_DATA = 0x3f8
};

static uint32_t checksum;

/* QEMU writes each byte to its file at once, so the UART is never busy. */
void print(const char *text)
{
    uint32_t length = 0;

    while (text[length]) {
        length++;
    }
    rep_outs(SERIAL_DATA, text, forward(length, 1));
}

void print_number(uint32_t number, uint32_t base)
{
    char text[12], *at = text + sizeof(text);

    *--at = 0;
    do {
        *--at = "0123456789abcdef"[number % base];
        number /= base;
    } while (number);
    print(at);
}

void fail(const char *what, uint32_t found, uint32_t expected)
{
    print(what);
    print(": found 0x");
    print_number(found, 16);
    print(", expected 0x");
    print_number(expected, 16);
    print("\nFAILED\n");
    idle();
}

/* A sum, so that the order in which two vCPUs check does not matter. */
static void add_to_checksum(uint32_t value)
{
    __atomic_fetch_add(&checksum, value, __ATOMIC_RELAXED);
}

static uint32_t fnv1a(uint32_t hash, uint32_t value)
{
    return (hash ^ value) * 16777619U;
}

void check(const char *what, uint32_t found, uint32_t expected)
{
    if (found != expected) {
        fail(what, found, expected);
    }
    add_to_checksum(fnv1a(1, found));
}

void check_pattern(const char *what, const uint8_t *data, uint32_t bytes,
                   uint32_t offset)
{
    uint32_t hash = 1;

    for (uint32_t i = 0; i < bytes; i++) {
        if (data[i] != pattern(offset + i)) {
            print("at 0x");
            print_number((uintptr_t)&data[i], 16);
            print(", ");
            fail(what, data[i], pattern(offset + i));
        }
        hash = fnv1a(hash, data[i]);
    }
    add_to_checksum(hash);
}

void fill_pattern(uint8_t *data, uint32_t bytes, uint32_t offset)
{
    for (uint32_t i = 0; i < bytes; i++) {
        data[i] = pattern(offset + i);
    }
}

uint32_t take_checksum(void)
{
    return __atomic_exchange_n(&checksum, 0, __ATOMIC_RELAXED);
}
