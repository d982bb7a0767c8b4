/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Requests that stock QEMU dies of, and what a request may cost. */
#include "inside.h"

#include <linux/pci_regs.h>

#define BUFFER (5 * BUCKET)
#define MARK 0x44332211
#define UNKNOWN_TYPE 0x55

static const struct malformed {
    const char *field;
    uint8_t type;
    uint32_t size, count;
} malformed[] = {
    { "count", IOREQ_TYPE_PIO, 4, 0 },
    { "count", IOREQ_TYPE_PIO, 4, 4097 },
    { "count", IOREQ_TYPE_PIO, 4, UINT32_MAX },
    { "count", IOREQ_TYPE_COPY, 4, 0 },
    { "count", IOREQ_TYPE_COPY, 4, 4097 },
    { "count", IOREQ_TYPE_COPY, 8, UINT32_MAX },
    { "count", IOREQ_TYPE_PCI_CONFIG, 1, UINT32_MAX },
    { "size", IOREQ_TYPE_PIO, 0, 1 },
    { "size", IOREQ_TYPE_PIO, 3, 1 },
    { "size", IOREQ_TYPE_PIO, 8, 1 },
    { "size", IOREQ_TYPE_PIO, 16, 1 },
    { "size", IOREQ_TYPE_COPY, 0, 1 },
    { "size", IOREQ_TYPE_COPY, 3, 1 },
    { "size", IOREQ_TYPE_COPY, 16, 1 },
    { "size", IOREQ_TYPE_COPY, UINT32_MAX, 1 },
    { "size", IOREQ_TYPE_PCI_CONFIG, 3, 1 },
    { "size", IOREQ_TYPE_PCI_CONFIG, 8, 1 },
    { "type", UNKNOWN_TYPE, 4, 1 },
};

static Guest *start_with_testdev(const char *machine_options)
{
    return START_PATCHED(.machine_options = machine_options,
                         .args = ARGS("-device", "pc-testdev"));
}

static uint64_t config_address(uint16_t bdf, unsigned reg)
{
    return (uint64_t)bdf << 32 | reg;
}

static uint64_t target_of(uint8_t type)
{
    switch (type) {
    case IOREQ_TYPE_COPY:
        return TESTDEV_MEMORY;
    case IOREQ_TYPE_PCI_CONFIG:
        return config_address(PCI_XEN_PLATFORM, PCI_INTERRUPT_LINE);
    default:
        return TESTDEV_PORT;
    }
}

static ioreq_t string(uint8_t type, uint8_t dir, unsigned size, uint32_t count,
                      uint64_t buffer)
{
    return (ioreq_t){ .type = type,
                      .dir = dir,
                      .addr = target_of(type),
                      .size = size,
                      .count = count,
                      .data_is_ptr = true,
                      .data = buffer };
}

static void send_in_every_form(Guest *guest, const struct malformed *flaw)
{
    for (uint8_t dir = IOREQ_WRITE; dir <= IOREQ_READ; dir++) {
        ioreq_t request =
            string(flaw->type, dir, flaw->size, flaw->count, BUFFER);
        uint64_t reply;

        guest_request(guest, &request);
        /* A single port access has no count to be wrong. */
        if (flaw->type == IOREQ_TYPE_PIO && flaw->count != 1) {
            continue;
        }
        request.data_is_ptr = false;
        reply = guest_request(guest, &request);
        if (dir == IOREQ_READ) {
            assert_all_ones(&reply, CLAMP(flaw->size, 1, sizeof(reply)));
        }
    }
}

static void test_malformed(const void *opaque)
{
    static const uint8_t zeros[64];
    const struct malformed *flaw = opaque;
    const char *options = (flaw - malformed) % 2 ? "dmio=off" : NULL;
    g_autoptr(Guest) guest = start_with_testdev(options);
    unsigned lines = lines_with(guest, "");

    guest_out(guest, TESTDEV_PORT, 4, MARK);
    guest_mmio_write(guest, TESTDEV_MEMORY, 4, MARK);
    pci_write(guest, PCI_XEN_PLATFORM, PCI_INTERRUPT_LINE, 1, 11);
    for (unsigned i = 0; i < 100; i++) {
        send_in_every_form(guest, flaw);
    }

    assert_memory(guest, BUFFER, zeros, sizeof(zeros));
    g_assert_cmphex(guest_in(guest, TESTDEV_PORT, 4), ==, MARK);
    g_assert_cmphex(guest_mmio_read(guest, TESTDEV_MEMORY, 4), ==, MARK);
    g_assert_cmpuint(pci_read(guest, PCI_XEN_PLATFORM, PCI_INTERRUPT_LINE, 1),
                     ==, 11);
    g_assert_cmpuint(lines_with(guest, flaw->field), >, 0);
    /* A guest must not be able to fill the log. */
    g_assert_cmpuint(lines_with(guest, "") - lines, <, 20);
}

/* Stock ignores the count of a single port access, and so must we. */
static void test_ignored_count(void)
{
    g_autoptr(Guest) guest = start_with_testdev(NULL);
    ioreq_t request = string(IOREQ_TYPE_PIO, IOREQ_READ, 4, 0, 0);

    request.data_is_ptr = false;
    guest_out(guest, TESTDEV_PORT, 4, MARK);
    g_assert_cmphex(guest_request(guest, &request), ==, MARK);
    request.count = UINT32_MAX;
    g_assert_cmphex(guest_request(guest, &request), ==, MARK);
}

/* Returns what the guest can see after some accesses at the ends of a space. */
static GArray *try_wild_addresses(const char *qemu)
{
    static const struct {
        uint8_t type;
        uint64_t address, buffer;
    } wild[] = {
        { IOREQ_TYPE_PIO, 0x10000 + TESTDEV_PORT, BUFFER },
        { IOREQ_TYPE_PIO, UINT32_MAX, BUFFER },
        { IOREQ_TYPE_PIO, 4 * GiB + TESTDEV_PORT, BUFFER },
        { IOREQ_TYPE_PIO, TESTDEV_PORT, UINT64_MAX - 7 },
        { IOREQ_TYPE_PIO, TESTDEV_PORT, 8 },
        { IOREQ_TYPE_COPY, UINT64_MAX - 7, BUFFER },
        { IOREQ_TYPE_COPY, 8, BUFFER },
        { IOREQ_TYPE_COPY, TESTDEV_MEMORY, UINT64_MAX - 5 },
    };
    g_autoptr(Guest) guest = guest_start(&(struct guest_config){
        .qemu = qemu, .args = ARGS("-device", "pc-testdev") });
    GArray *seen = g_array_new(false, false, 1);

    for (unsigned i = 0; i < 4 * G_N_ELEMENTS(wild); i++) {
        ioreq_t request =
            string(wild[i / 4].type, i % 2, 4, 8, wild[i / 4].buffer);
        uint32_t value;

        request.addr = wild[i / 4].address;
        request.df = i / 2 % 2;
        write_noise(guest, 0, 64, i);
        write_noise(guest, BUFFER - 64, 128, ~i);
        guest_out(guest, TESTDEV_PORT, 4, MARK);
        guest_request(guest, &request);

        value = guest_in(guest, TESTDEV_PORT, 4);
        g_array_append_vals(seen, &value, sizeof(value));
        g_array_append_vals(seen, guest_memory(guest, 0), 64);
        g_array_append_vals(seen, guest_memory(guest, BUFFER - 64), 64);
        g_array_append_vals(seen, guest_memory(guest, BUFFER), 64);
    }
    return seen;
}

static void test_wild_addresses(void)
{
    g_autoptr(GArray) stock = try_wild_addresses(stock_qemu());
    g_autoptr(GArray) patched = try_wild_addresses(patched_qemu());

    g_assert_cmpmem(patched->data, patched->len, stock->data, stock->len);
}

/* The probe rewrites the slot when QEMU maps the buffer, in mid-request. */
static void test_slot_changes(const void *machine_options)
{
    static const uint32_t expected[] = { MARK, MARK, MARK, MARK, 0, 0 };
    g_autoptr(Guest) guest = start_with_testdev(machine_options);
    ioreq_t other = string(IOREQ_TYPE_PIO, IOREQ_READ, 16, UINT32_MAX, BUCKET);
    uint64_t args[DOMAIN_CALL_ARGS] = {
        start_of_file(guest, "dmio-domain") + offsetof(struct domain, slots),
        copy_into_qemu(guest, &other, sizeof(other)),
        offsetof(ioreq_t, vp_eport),
    };

    probe_start(guest);
    guest_out(guest, TESTDEV_PORT, 4, MARK);
    guest_call_address(guest, probe_symbol(guest, "probe_copy_at_next_map"),
                       args);
    guest_ins(guest, TESTDEV_PORT, 4, BUFFER, 4);

    g_assert_cmpuint(guest_slot(guest, 0)->count, ==, other.count);
    assert_memory(guest, BUFFER, expected, sizeof(expected));
    assert_memory(guest, BUCKET, &expected[4], 8);
}

static void test_string_across_page(void)
{
    const unsigned count = 10;
    g_autoptr(Guest) guest = start_with_testdev(NULL);

    for (unsigned i = 0; i < count; i++) {
        guest_mmio_write(guest, TESTDEV_MEMORY + 4 * i, 4, MARK * (i + 1));
    }
    for (unsigned shift = 0; shift < 8; shift++) {
        uint64_t lowest = BUFFER + shift * GUEST_PAGE - 16 - shift / 2;
        uint64_t copy = TESTDEV_MEMORY + (1 + shift) * GUEST_PAGE - 8;
        uint64_t first = shift % 2 ? 4 * (count - 1) : 0;
        ioreq_t request =
            string(IOREQ_TYPE_COPY, IOREQ_READ, 4, count, lowest + first);

        request.df = shift % 2;
        request.addr = TESTDEV_MEMORY + first;
        guest_request(guest, &request);
        request.dir = IOREQ_WRITE;
        request.addr = copy + first;
        guest_request(guest, &request);
        for (unsigned i = 0; i < count; i++) {
            uint32_t value = MARK * (i + 1);

            assert_memory(guest, lowest + 4 * i, &value, sizeof(value));
            g_assert_cmphex(guest_mmio_read(guest, copy + 4 * i, 4), ==, value);
        }
    }
}

/* rep insl and rep outsb on port 0xcfc. */
static void test_config_string(const void *machine_options)
{
    g_autoptr(Guest) guest = start_with_testdev(machine_options);
    uint32_t id = pci_read(guest, PCI_XEN_PLATFORM, PCI_VENDOR_ID, 4);
    const uint32_t expected[] = { 0, id, id, id, 0 };

    for (unsigned df = 0; df < 2; df++) {
        uint64_t buffer = BUFFER + df * GUEST_PAGE;
        ioreq_t request = string(IOREQ_TYPE_PCI_CONFIG, IOREQ_READ, 4, 3,
                                 buffer + (df ? 12 : 4));

        request.addr = config_address(PCI_XEN_PLATFORM, PCI_VENDOR_ID);
        request.df = df;
        guest_request(guest, &request);
        assert_memory(guest, buffer, expected, sizeof(expected));

        guest_write(guest, buffer, "\5\6\7", 3);
        request = string(IOREQ_TYPE_PCI_CONFIG, IOREQ_WRITE, 1, 3,
                         buffer + (df ? 2 : 0));
        request.df = df;
        guest_request(guest, &request);
        g_assert_cmpuint(
            pci_read(guest, PCI_XEN_PLATFORM, PCI_INTERRUPT_LINE, 1), ==,
            df ? 5 : 7);
    }
}

static void assert_one_dirty_call(Guest *guest, ioreq_t request,
                                  uint64_t address, unsigned pages)
{
    uint64_t calls = guest_counter(guest, COUNT_DIRTY_CALLS);
    g_autoptr(GArray) dirty = NULL;

    guest_request(guest, &request);
    dirty = guest_take_dirty(guest);
    g_assert_cmpuint(guest_counter(guest, COUNT_DIRTY_CALLS) - calls, ==, 1);
    g_assert_cmpuint(dirty->len, ==, pages);
    g_assert_cmphex(g_array_index(dirty, uint64_t, 0), ==,
                    address / GUEST_PAGE);
}

static void test_one_dirty_call(void)
{
    g_autoptr(GBytes) item = noise(GUEST_PAGE, 1);
    g_autoptr(Guest) guest =
        START_PATCHED(.fw_cfg = item, .disk_size = MiB, .vga = "VGA",
                      .args = ARGS("-device", "pc-testdev"));
    ioreq_t request = string(IOREQ_TYPE_PIO, IOREQ_READ, 4, 1024, BUFFER);

    vga_enable(guest);
    vga_set_mode(guest, VGA_MODE_PLANAR);
    fw_cfg_select(guest, fw_cfg_find(guest, FW_CFG_TEST_FILE));
    ide_command(guest, IDE_READ_SECTORS, 0, 1);
    ide_wait_for_data(guest, IDE_DISK);
    guest_log_dirty(guest, true);
    g_array_unref(guest_take_dirty(guest));

    assert_one_dirty_call(guest, request, BUFFER, 1);
    request.df = true;
    request.data = BUFFER + GUEST_PAGE - 4;
    assert_one_dirty_call(guest, request, BUFFER, 1);

    request = string(IOREQ_TYPE_PIO, IOREQ_READ, 1, 4096, BUFFER);
    request.addr = FW_CFG_DATA;
    assert_one_dirty_call(guest, request, BUFFER, 1);

    request = string(IOREQ_TYPE_PIO, IOREQ_READ, 2, 256, BUFFER);
    request.addr = IDE_DISK;
    assert_one_dirty_call(guest, request, BUFFER, 1);

    request = string(IOREQ_TYPE_COPY, IOREQ_READ, 4, 1024, VGA_FRAMEBUFFER);
    assert_one_dirty_call(guest, request, VGA_FRAMEBUFFER, 1);

    /* Each byte of the window goes to four planes. */
    request = string(IOREQ_TYPE_COPY, IOREQ_WRITE, 4, 1024, BUFFER);
    request.addr = VGA_WINDOW;
    assert_one_dirty_call(guest, request, VGA_FRAMEBUFFER, 4);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(malformed); i++) {
        g_autofree char *path = g_strdup_printf(
            "/requests/malformed/type-%u-size-%u-count-%u", malformed[i].type,
            malformed[i].size, malformed[i].count);

        g_test_add_data_func(path, &malformed[i], test_malformed);
    }
    g_test_add_func("/requests/ignored-count", test_ignored_count);
    g_test_add_func("/requests/wild-addresses", test_wild_addresses);
    g_test_add_data_func("/requests/slot-changes", "dmio=on",
                         test_slot_changes);
    g_test_add_data_func("/requests/slot-changes-engine-off", "dmio=off",
                         test_slot_changes);
    g_test_add_func("/requests/string-across-page", test_string_across_page);
    g_test_add_data_func("/requests/config-string", "dmio=on",
                         test_config_string);
    g_test_add_data_func("/requests/config-string-engine-off", "dmio=off",
                         test_config_string);
    g_test_add_func("/requests/one-dirty-call", test_one_dirty_call);
    return g_test_run();
}
