/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Known ways for a device model to lose the guest's data, or to die. */
#include "judge.h"

#include <sys/mman.h>

#define PAGE (5 * BUCKET + 8 * GUEST_PAGE)
#define ONE_PAGE(address) ((struct segment){ address, GUEST_PAGE })
/* How long a device may stay silent about a buffer that it cannot map. */
#define TIME_LIMIT_MS 10

static void transfer_both_ways(Machine *machine, enum drive_kind kind,
                               struct segment segment)
{
    judge_transfer(machine, kind, false, segment, false);
    judge_transfer(machine, kind, true, segment, false);
}

/* Xen's call succeeds with ENOMEM for each page. Unmapping makes room. */
static void check_full_p2m_pool(const struct subject *subject,
                                const void *unused)
{
    g_autoptr(Machine) machine = machine_with_drives(
        subject,
        (struct guest_config){ .dom0 = DOM0_PVH,
                               .page_hypercall_ns = 1,
                               .machine_options = "dmio-cache-size=64M" });

    guest_limit_p2m_pool(machine->guest, 16 * MiB);
    for (int kind = -1; next_drive(machine, &kind);) {
        for (unsigned bucket = 0; bucket < 32; bucket++) {
            judge_transfer(machine, kind, kind % 2 == 0,
                           ONE_PAGE(PAGE + bucket * BUCKET), false);
        }
    }
    if (!guest_counter(machine->guest, COUNT_MAP_ERRORS)) {
        check_skip("QEMU never mapped enough to fill the pool");
    }
}

/* The middle page of three is refused for good, and no data may be invented. */
static void refuse_page(Machine *machine, enum drive_kind kind, bool to_disk,
                        struct map_errors errors)
{
    struct segment segment = { PAGE - GUEST_PAGE, 3 * GUEST_PAGE };
    Drive *drive = machine->drives[kind];

    errors.address = PAGE;
    errors.size = GUEST_PAGE;
    guest_invalidate(machine->guest);
    guest_inject_map_errors(machine->guest, errors);
    drive_set_time_limit(drive, TIME_LIMIT_MS);
    judge_transfer(machine, kind, to_disk, segment, true);

    guest_inject_map_errors(machine->guest, (struct map_errors){ 0 });
    drive_set_time_limit(drive, 0);
    judge_transfer(machine, kind, to_disk, segment, false);
}

static void check_refused_page(const struct subject *subject,
                               const void *unused)
{
    /* For a page, EINVAL would mean that it is absent. For a call it does not.
     */
    static const struct map_errors refusals[] = {
        { .error = ENOMEM },
        { .error = ENOENT },
        { .error = EPERM },
        { .error = ENOMEM, .whole_call = true },
        { .error = EINVAL, .whole_call = true },
    };
    g_autoptr(Machine) machine =
        machine_with_drives(subject, (struct guest_config){ 0 });

    for (int kind = -1; next_drive(machine, &kind);) {
        for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
            refuse_page(machine, kind, true, refusals[i]);
            refuse_page(machine, kind, false, refusals[i]);
        }
    }
}

/*
 * A refused page cuts a transfer into parts. The guest gives up and resets the
 * controller during the first, and no later part may outlive that reset.
 */
static void check_reset_between_parts(const struct subject *subject,
                                      const void *unused)
{
    const struct segment segment = { PAGE - GUEST_PAGE, 3 * GUEST_PAGE };
    g_autoptr(Machine) machine =
        machine_with_drives(subject, (struct guest_config){ 0 });
    Guest *guest = machine->guest;

    for (int kind = -1; next_drive(machine, &kind);) {
        /* The page is refused for good, or only for the first part. */
        for (unsigned times = 0; times <= 12; times += 4) {
            guest_invalidate(guest);
            guest_inject_map_errors(guest,
                                    (struct map_errors){ .error = EPERM,
                                                         .times = times,
                                                         .address = PAGE,
                                                         .size = GUEST_PAGE });
            guest_set_storage_us(guest, 10000);
            drive_set_time_limit(machine->drives[kind], 3);
            judge_transfer(machine, kind, true, segment, true);

            guest_inject_map_errors(guest, (struct map_errors){ 0 });
            guest_set_storage_us(guest, 0);
            drive_set_time_limit(machine->drives[kind], 0);
            guest_invalidate(guest);
            judge_transfer(machine, kind, true, segment, false);
        }
    }
}

/* A stopped QEMU has disabled its server, so Xen's invalidation passes it by.
 */
static void check_swap_while_stopped(const struct subject *subject,
                                     const void *unused)
{
    g_autoptr(Machine) machine =
        machine_with_drives(subject, (struct guest_config){ 0 });

    for (int kind = -1; next_drive(machine, &kind);) {
        for (unsigned round = 0; round < 3; round++) {
            judge_transfer(machine, kind, round == 2, ONE_PAGE(PAGE), false);
            guest_pause(machine->guest);
            guest_swap_page(machine->guest, PAGE);
            guest_invalidate(machine->guest);
            guest_resume(machine->guest);
        }
    }
}

static void expect_dump(Guest *guest, uint64_t address, uint64_t size)
{
    int fd = memfd_create("dump", MFD_CLOEXEC);
    g_autofree char *arguments = g_strdup_printf(
        "{\"paging\": false, \"protocol\": \"file:/proc/%d/fd/%d\", "
        "\"begin\": %" PRIu64 ", \"length\": %" PRIu64 "}",
        (int)getpid(), fd, address, size);
    g_autoptr(GBytes) bytes = noise(size, address);
    g_autoptr(GMappedFile) dump = NULL;

    guest_write(guest, address, g_bytes_get_data(bytes, NULL), size);
    guest_invalidate(guest);
    guest_qmp_run(guest, "dump-guest-memory", arguments);
    dump = g_mapped_file_new_from_fd(fd, false, NULL);
    close(fd);
    if (!dump || !memmem(g_mapped_file_get_contents(dump),
                         g_mapped_file_get_length(dump),
                         g_bytes_get_data(bytes, NULL), size)) {
        guest_fail(guest, "dumped other bytes than the guest has at %#" PRIx64,
                   address);
    }
}

/* The dump reads on from a pointer for which it asked one page. */
static void check_dump(const struct subject *subject, const void *unused)
{
    g_autoptr(Guest) guest = NULL;

    subject_require(subject, "dump-guest-memory");
    guest = guest_start(&(struct guest_config){ .qemu = subject->patched });
    expect_dump(guest, 0, 512 * KiB);
    expect_dump(guest, PAGE, 3 * BUCKET);
}

/*
 * virtio-blk listens for new mappings, and aborts if it hears of one inside a
 * coroutine. A CD-ROM reads its descriptor table in one.
 */
static void check_cdrom_beside_virtio(const struct subject *subject,
                                      const void *unused)
{
    g_autoptr(Machine) machine = NULL;

    subject_require(subject, "virtio-blk-pci");
    machine = machine_with_drives(subject,
                                  (struct guest_config){ .cdrom_size = MiB });
    for (unsigned round = 0; round < 4; round++) {
        Guest *guest = machine->guest;
        uint8_t found[ATAPI_SECTOR];

        fill_noise(guest_cdrom(guest), sizeof(found), round);
        guest_invalidate(guest);
        atapi_dma_start(guest, 0, &(struct ide_segment){ PAGE, sizeof(found) },
                        1, (8 + round) * BUCKET);
        if (!atapi_dma_finish(guest)) {
            guest_fail(guest, "failed a DMA read from the CD-ROM");
        }
        guest_read(guest, PAGE, found, sizeof(found));
        if (memcmp(found, guest_cdrom(guest), sizeof(found)) != 0) {
            guest_fail(guest, "read wrong bytes from the CD-ROM");
        }
    }
}

/* It aborts too if it hears of one outside the main thread. */
static void check_virtio_in_thread(const struct subject *subject,
                                   const void *unused)
{
    const struct guest_config config = {
        .args = ARGS("-object", "iothread,id=thread"),
        .machine_options = "dmio-cache-size=4M",
        .virtio_options = "iothread=thread",
        .drive_sizes[DRIVE_VIRTIO] = CHECK_DISK_SIZE,
    };
    g_autoptr(Machine) machine = NULL;

    subject_require(subject, "virtio-blk-pci");
    subject_require_machine(subject, config, "an I/O thread");
    machine = machine_with_drives(subject, config);
    for (unsigned bucket = 0; bucket < 16; bucket++) {
        transfer_both_ways(machine, DRIVE_VIRTIO,
                           ONE_PAGE(PAGE + bucket * BUCKET));
        if (bucket % 8 == 7) {
            guest_invalidate(machine->guest);
        }
    }
}

/* A balloon driver may add RAM where QEMU's memory map has nothing. */
static void check_added_ram(const struct subject *subject, const void *unused)
{
    g_autoptr(Machine) machine =
        machine_with_drives(subject, (struct guest_config){ 0 });

    for (int kind = -1; next_drive(machine, &kind);) {
        uint64_t address = (kind % 2 ? 4 : 1) * GiB + (1 + kind) * BUCKET;

        guest_populate_page(machine->guest, address - GUEST_PAGE);
        guest_populate_page(machine->guest, address);
        transfer_both_ways(machine, kind,
                           (struct segment){ address - 1000, GUEST_PAGE });
    }
}

/* What a read drops into an absent page must not reach a disk from another. */
static void check_absent_pages(const struct subject *subject,
                               const void *unused)
{
    const struct segment from = ONE_PAGE(PAGE), to = ONE_PAGE(PAGE + BUCKET);
    g_autoptr(Machine) machine =
        machine_with_drives(subject, (struct guest_config){ 0 });
    Guest *guest = machine->guest;

    guest_remove_page(guest, from.address);
    guest_remove_page(guest, to.address);
    guest_invalidate(guest);
    for (int kind = -1; next_drive(machine, &kind);) {
        uint64_t writes = guest_counter(guest, COUNT_STORAGE_WRITES);
        struct judged_transfer slow_write;

        if (kind != DRIVE_IDE) {
            guest_set_storage_us(guest, 30000);
            slow_write = judge_start(machine, DRIVE_IDE,
                                     (struct transfer){ true, 0, &from, 1 });
            GUEST_WAIT_UNTIL(guest, guest_counter(guest, COUNT_STORAGE_WRITES) >
                                        writes);
            guest_set_storage_us(guest, 0);
            judge_transfer(machine, kind, false, to, false);
            judge_finish(&slow_write, false);
        }
        transfer_both_ways(
            machine, kind,
            (struct segment){ PAGE - GUEST_PAGE, 3 * GUEST_PAGE });
    }
}

/* The end of such a transfer must not unmap the whole of video memory. */
static void check_dma_into_vram(const struct subject *subject,
                                const void *unused)
{
    g_autoptr(Machine) machine = NULL;

    subject_require(subject, "VGA");
    machine =
        machine_with_drives(subject, (struct guest_config){ .vga = "VGA" });
    vga_enable(machine->guest);
    for (int kind = -1; next_drive(machine, &kind);) {
        transfer_both_ways(machine, kind,
                           ONE_PAGE(VGA_FRAMEBUFFER + GUEST_PAGE));
        transfer_both_ways(machine, kind, ONE_PAGE(VGA_FRAMEBUFFER));
        guest_invalidate(machine->guest);
    }
}

const struct check fault_checks[] = {
    { "faults/full-p2m-pool", check_full_p2m_pool, .needs_dmio = true },
    { "faults/refused-page", check_refused_page, .needs_dmio = true },
    { "faults/reset-between-parts", check_reset_between_parts,
      .needs_dmio = true },
    { "faults/swap-while-stopped", check_swap_while_stopped,
      .needs_dmio = true },
    { "faults/dump", check_dump, .needs_dmio = true },
    { "faults/cdrom-beside-virtio", check_cdrom_beside_virtio,
      .needs_dmio = true },
    { "faults/virtio-in-thread", check_virtio_in_thread, .needs_dmio = true },
    { "faults/added-ram", check_added_ram, .needs_dmio = true },
    { "faults/absent-pages", check_absent_pages, .needs_dmio = true },
    { "faults/dma-into-vram", check_dma_into_vram, .needs_dmio = true },
    { 0 },
};
