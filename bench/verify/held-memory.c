/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How much of the guest's memory QEMU holds, and for how long. */
#include "judge.h"
#include "virtqueue.h"

#include <linux/virtio_blk.h>
#include <linux/virtio_gpu.h>
#include <linux/virtio_scsi.h>

#define SMALL_CACHE "dmio-cache-size=2M"
#define PCI_VIRTIO PCI_BDF(4, 0)
#define VIRTIO_REGISTERS 0xf4000000
#define RINGS MiB
#define REQUEST (RINGS + VIRTQUEUE_SIZE)
#define RESPONSE (REQUEST + GUEST_PAGE)
#define BUFFER (4 * MiB)

static struct virtqueue open_queue(Guest *guest, uint16_t bdf, uint16_t index)
{
    struct virtqueue queue = { .guest = guest,
                               .bdf = bdf,
                               .index = index,
                               .registers = VIRTIO_REGISTERS,
                               .rings = RINGS };

    virtqueue_reset(&queue);
    if (!virtqueue_set_up(&queue)) {
        guest_fail(guest, "did not set up a virtio queue");
    }
    return queue;
}

/* The first segment is for the request, and the device may write the others. */
static void run_request(struct virtqueue *queue, const void *request,
                        const struct segment *chain, unsigned count)
{
    enum progress progress;

    guest_write(queue->guest, chain[0].address, request, chain[0].size);
    virtqueue_submit(queue, chain, count, 1);
    GUEST_WAIT_UNTIL(queue->guest,
                     (progress = virtqueue_check(queue)) != PROGRESS_PENDING);
    if (progress != PROGRESS_DONE) {
        guest_fail(queue->guest, "gave up on a virtio request");
    }
}

static void expect_peak(Guest *guest, uint64_t locked, uint64_t limit)
{
    uint64_t peak = guest_counter(guest, COUNT_PEAK_BYTES_MAPPED);

    if (peak > limit) {
        guest_fail(guest,
                   "mapped %" PRIu64 " MiB for %" PRIu64 " MiB of buffers",
                   peak / MiB, locked / MiB);
    }
    printf("%" PRIu64 " MiB mapped for %" PRIu64 " MiB of buffers\n",
           peak / MiB, locked / MiB);
}

/* Each hole ends a mapping, and the next must not cover all the rest again. */
static void check_buffer_with_holes(const struct subject *subject,
                                    const void *unused)
{
    const uint32_t size = 32 * MiB;
    const struct virtio_blk_outhdr read = { .type = VIRTIO_BLK_T_IN };
    const struct segment chain[] = { { REQUEST, sizeof(read) },
                                     { BUFFER, size },
                                     { RESPONSE, 1 } };
    g_autoptr(Guest) guest = NULL;
    struct virtqueue queue;

    subject_require(subject, "virtio-blk-pci");
    guest = guest_start(&(struct guest_config){
        .qemu = subject->patched,
        .drive_sizes[DRIVE_VIRTIO] = size,
    });
    for (uint64_t offset = 0; offset < size; offset += BUCKET) {
        fill_noise(guest_drive(guest, DRIVE_VIRTIO) + offset, GUEST_PAGE,
                   offset);
        guest_remove_page(guest, BUFFER + offset + BUCKET / 2);
    }
    guest_invalidate(guest);
    queue = open_queue(guest, PCI_VIRTIO_BLK, 0);
    run_request(&queue, &read, chain, G_N_ELEMENTS(chain));
    for (uint64_t offset = 0; offset < size; offset += BUCKET) {
        if (memcmp(guest_memory(guest, BUFFER + offset),
                   guest_drive(guest, DRIVE_VIRTIO) + offset,
                   GUEST_PAGE) != 0) {
            guest_fail(guest, "lost the bytes between two absent pages");
        }
    }
    expect_peak(guest, size, size + size / 2);
}

static void run_gpu_command(struct virtqueue *queue, const void *command,
                            uint32_t size)
{
    struct virtio_gpu_ctrl_hdr response;
    const struct segment chain[] = { { REQUEST, size },
                                     { RESPONSE, sizeof(response) } };

    run_request(queue, command, chain, G_N_ELEMENTS(chain));
    guest_read(queue->guest, RESPONSE, &response, sizeof(response));
    if (response.type != VIRTIO_GPU_RESP_OK_NODATA) {
        guest_fail(queue->guest, "gave virtio-gpu error %#x", response.type);
    }
}

/* The device keeps the page locked for as long as the resource lives. */
static void add_gpu_resource(struct virtqueue *queue, uint32_t id,
                             uint64_t page)
{
    const struct virtio_gpu_resource_create_2d create = {
        .hdr.type = VIRTIO_GPU_CMD_RESOURCE_CREATE_2D,
        .resource_id = id,
        .format = VIRTIO_GPU_FORMAT_B8G8R8X8_UNORM,
        .width = 1,
        .height = 1,
    };
    const struct {
        struct virtio_gpu_resource_attach_backing command;
        struct virtio_gpu_mem_entry entry;
    } attach = {
        { .hdr.type = VIRTIO_GPU_CMD_RESOURCE_ATTACH_BACKING,
          .resource_id = id,
          .nr_entries = 1 },
        { .addr = page, .length = GUEST_PAGE },
    };

    run_gpu_command(queue, &create, sizeof(create));
    run_gpu_command(queue, &attach, sizeof(attach));
}

/* After each invalidation, the next lock cannot share the earlier mappings. */
static void check_many_small_locks(const struct subject *subject,
                                   const void *unused)
{
    const unsigned locks = subject->quick ? 256 : 2048;
    g_autoptr(Guest) guest = NULL;
    struct virtqueue queue;

    subject_require(subject, "virtio-gpu-pci");
    guest = guest_start(&(struct guest_config){
        .qemu = subject->patched,
        .machine_options = SMALL_CACHE,
        .args = ARGS("-device", "virtio-gpu-pci,addr=4"),
    });
    queue = open_queue(guest, PCI_VIRTIO, 0);
    for (unsigned id = 1; id <= locks; id++) {
        add_gpu_resource(&queue, id, BUFFER + id * GUEST_PAGE % BUCKET);
        guest_invalidate(guest);
    }
    expect_peak(guest, locks * GUEST_PAGE, 2 * locks * GUEST_PAGE + 8 * MiB);
}

static void await_unmapping(Guest *guest, const uint8_t *frame)
{
    for (uint64_t since_ns = now_ns(); guest_frame_is_mapped(guest, frame);) {
        guest_nap(guest, since_ns,
                  "it unmapped a frame that the guest no longer has");
    }
}

/* Xen cannot free a frame that an idle thread's last lookup keeps mapped. */
static void check_idle_thread(const struct subject *subject, const void *unused)
{
    const struct guest_config config = {
        .qemu = subject->patched,
        .args = ARGS("-object", "iothread,id=thread", "-device",
                     "virtio-scsi-pci,addr=4,iothread=thread"),
        .timeout_s = 15,
    };
    const unsigned request_queue = 2;
    /* The response starts just before RAM, so the thread has to copy it. */
    const uint64_t page = GFN_VGA_END * GUEST_PAGE;
    const struct virtio_scsi_cmd_req request = { .lun = { 1 } };
    const struct segment chain[] = {
        { REQUEST, sizeof(request) },
        { page - 8, sizeof(struct virtio_scsi_cmd_resp) },
    };
    g_autoptr(Guest) guest = NULL;
    struct virtqueue queue;
    const uint8_t *frame;

    subject_require(subject, "virtio-scsi-pci");
    subject_require_machine(subject, config, "an I/O thread");
    guest = guest_start(&config);
    queue = open_queue(guest, PCI_VIRTIO, request_queue);
    run_request(&queue, &request, chain, G_N_ELEMENTS(chain));
    frame = guest_memory(guest, page);
    guest_remove_page(guest, page);
    guest_invalidate(guest);
    await_unmapping(guest, frame);
}

/* Mapping a page populates it, and Xen cannot reclaim it until it is unmapped.
 */
static void check_populate_on_demand(const struct subject *subject,
                                     const void *params)
{
    struct guest_config config = *(const struct guest_config *)params;
    g_autoptr(Machine) machine = NULL;

    config.ram = 256 * MiB;
    config.pod_pool = 16 * MiB;
    machine = machine_with_drives(subject, config);
    for (unsigned bucket = 0; bucket < 100; bucket++) {
        unsigned kind = bucket % DRIVE_KINDS;

        judge_transfer(
            machine, machine->drives[kind] ? kind : DRIVE_IDE, false,
            (struct segment){ BUFFER + bucket * 37 % 250 * BUCKET, GUEST_PAGE },
            false);
    }
}

/* Xen tells nobody when the guest populates a page that it already has. */
static void check_silent_swap(const struct subject *subject, const void *unused)
{
    const struct segment page = { BUFFER, GUEST_PAGE };
    g_autoptr(Machine) machine =
        machine_with_drives(subject, (struct guest_config){ .timeout_s = 30 });
    const uint8_t *frame = guest_memory(machine->guest, BUFFER);

    judge_transfer(machine, DRIVE_IDE, false, page, false);
    guest_swap_page(machine->guest, BUFFER);
    await_unmapping(machine->guest, frame);
    judge_transfer(machine, DRIVE_IDE, false, page, false);
}

/* A lock that a device forgets would keep its frames mapped for good. */
static void check_cancelled_transfer(const struct subject *subject,
                                     const void *unused)
{
    g_autoptr(Machine) machine =
        machine_with_drives(subject, (struct guest_config){ .timeout_s = 15 });
    Guest *guest = machine->guest;

    for (int kind = -1; next_drive(machine, &kind);) {
        const struct segment page = { BUFFER + kind * BUCKET, GUEST_PAGE };
        const uint8_t *frame = guest_memory(guest, page.address);

        /* The driver resets the controller when its time is up. */
        guest_set_storage_us(guest, 50000);
        drive_set_time_limit(machine->drives[kind], 3);
        judge_transfer(machine, kind, false, page, true);
        guest_remove_page(guest, page.address);
        guest_invalidate(guest);
        await_unmapping(guest, frame);
    }
}

const struct check held_memory_checks[] = {
    { "memory/silent-swap", check_silent_swap, .needs_dmio = true,
      .slow = true },
    { "memory/buffer-with-holes", check_buffer_with_holes, .needs_dmio = true },
    { "memory/many-small-locks", check_many_small_locks, .needs_dmio = true },
    { "memory/idle-thread", check_idle_thread, .needs_dmio = true },
    { "memory/cancelled-transfer", check_cancelled_transfer,
      .needs_dmio = true },
    { "memory/populate-on-demand", check_populate_on_demand,
      &(const struct guest_config){ 0 }, .needs_dmio = true },
    { "memory/populate-on-demand-in-stubdomain", check_populate_on_demand,
      &(const struct guest_config){ .in_stubdomain = true },
      .needs_dmio = true },
    { 0 },
};
