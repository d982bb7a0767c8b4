/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ring of buffered writes. */
#include "support.h"

#define SLOTS IOREQ_BUFFER_SLOT_NUM
#define TARGET 0x10000

static uint32_t read_pointer(Guest *guest)
{
    return __atomic_load_n(&guest_ring(guest)->read_pointer, __ATOMIC_ACQUIRE);
}

static void await_empty_ring(Guest *guest)
{
    for (unsigned naps = 0;
         read_pointer(guest) != guest_ring(guest)->write_pointer; naps++) {
        g_assert_cmpuint(naps, <, 6000);
        g_usleep(10 * G_TIME_SPAN_MILLISECOND);
    }
}

/* Writes overlap, so any two that change places leave other bytes. */
static void test_order(const void *machine_options)
{
    g_autoptr(Guest) guest = START_PATCHED(.machine_options = machine_options);
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    uint8_t expected[2 * SLOTS + 8] = { 0 };

    /* Batches of every length, so that wide writes lie across the wrap. */
    for (unsigned batch = 1; batch <= SLOTS; batch++) {
        for (unsigned i = 0; i < batch; i++) {
            unsigned size = 1U << g_rand_int_range(rand, 0, 4);
            uint64_t value;

            fill_noise(&value, sizeof(value), g_rand_int(rand));
            if (!guest_ring_push(guest, IOREQ_TYPE_COPY, TARGET + i, size,
                                 value)) {
                break;
            }
            memcpy(expected + i, &value, size);
        }
        /* No event: a request alone must bring the writes in. */
        guest_in(guest, 0x80, 1);
        assert_memory(guest, TARGET, expected, sizeof(expected));
    }
}

static void test_idle(void)
{
    g_autoptr(Guest) guest = START_PATCHED(0);

    /* The second event gets through only if the port was unmasked. */
    for (uint8_t value = 1; value <= 2; value++) {
        guest_ring_push(guest, IOREQ_TYPE_COPY, TARGET, 1, value);
        guest_ring_notify(guest);
        await_empty_ring(guest);
        assert_memory(guest, TARGET, &value, 1);
        assert_idle(guest);
    }
}

/* A write pointer far ahead is a producer that the consumer never catches. */
static void test_endless_producer(const void *machine_options)
{
    g_autoptr(Guest) guest = START_PATCHED(.machine_options = machine_options);

    while (guest_ring_push(guest, IOREQ_TYPE_PIO, 0x80, 1, 0)) {
    }
    guest_ring(guest)->write_pointer = UINT32_MAX;
    guest_in(guest, 0x80, 1);
    g_assert_cmpuint(read_pointer(guest), ==, SLOTS);

    guest_ring_notify(guest);
    while (read_pointer(guest) < 10 * SLOTS) {
        guest_qmp_run(guest, "query-status", NULL);
    }
    guest_in(guest, 0x80, 1);
    g_assert_cmpuint(read_pointer(guest), <, UINT32_MAX);
}

static void test_malformed_slots(void)
{
    g_autoptr(Guest) guest = START_PATCHED(0);

    guest_ring_push(guest, 0x55, TARGET, 1, 1);
    guest_ring_push(guest, IOREQ_TYPE_COPY, TARGET + 1, 1, 2);
    /* An eight-byte write without its second slot. */
    guest_ring_push(guest, IOREQ_TYPE_COPY, TARGET, 8, UINT64_MAX);
    guest_ring(guest)->write_pointer--;
    guest_in(guest, 0x80, 1);

    assert_memory(guest, TARGET, "\0\2\0\0\0\0\0\0", 8);
    g_assert_cmpuint(read_pointer(guest), ==, guest_ring(guest)->write_pointer);
    g_assert_cmpuint(lines_with(guest, "type"), >, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/ring/order", "dmio=on", test_order);
    g_test_add_data_func("/ring/order-engine-off", "dmio=off", test_order);
    g_test_add_data_func("/ring/order-polling", "dmio-poll-us=200", test_order);
    g_test_add_func("/ring/idle", test_idle);
    g_test_add_data_func("/ring/endless-producer", "dmio=on",
                         test_endless_producer);
    /* QEMU 7.2's own loop, which this option asks for, has no bound. */
    if (qemu_is_at_least(10)) {
        g_test_add_data_func("/ring/endless-producer-engine-off", "dmio=off",
                             test_endless_producer);
    }
    g_test_add_func("/ring/malformed-slots", test_malformed_slots);
    return g_test_run();
}
