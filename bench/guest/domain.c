/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Builds the domain and the files behind its devices. */
#include "internal.h"

#include <fcntl.h>
#include <sys/mman.h>

/* For VRAM, ROMs and ballooning. Frames cost memory only once touched. */
#define SPARE_FRAMES (GiB / GUEST_PAGE)

static struct shared_file create_file(const char *name, uint64_t size)
{
    struct shared_file file = { .size = size };

    file.fd = memfd_create(name, MFD_CLOEXEC);
    if (file.fd < 0 || ftruncate(file.fd, size)) {
        guest_host_failure(name);
    }
    if (size) {
        file.data =
            mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.fd, 0);
    }
    if (file.data == MAP_FAILED) {
        guest_host_failure(name);
    }
    return file;
}

static void destroy_file(struct shared_file *file)
{
    if (file->size) {
        munmap(file->data, file->size);
    }
    close(file->fd);
}

/* Under Xen, fw_cfg exists only with -kernel. A bzImage header is enough. */
static struct shared_file create_kernel(void)
{
    static const uint8_t magic_and_protocol[] = { 'H', 'd', 'r', 'S', 12, 2 };
    struct shared_file file = create_file("dmio-kernel", 64 * KiB);

    file.data[0x1f1] = 4; /* set-up sectors */
    memcpy(file.data + 0x202, magic_and_protocol, sizeof(magic_and_protocol));
    file.data[0x211] = 1; /* loads high */
    return file;
}

static struct shared_file create_fw_cfg(GBytes *bytes)
{
    struct shared_file file =
        create_file("dmio-fw-cfg", bytes ? g_bytes_get_size(bytes) : 0);

    if (file.size) {
        memcpy(file.data, g_bytes_get_data(bytes, NULL), file.size);
    }
    return file;
}

void guest_create_domain(Guest *guest)
{
    const struct guest_config *config = &guest->config;
    uint64_t pages = config->ram / GUEST_PAGE;
    uint64_t low_end = MIN(pages, GFN_LOW_RAM_END);
    uint64_t high_end = GFN_4G + pages - low_end;
    uint64_t gfns = high_end + SPARE_FRAMES;
    uint64_t ram_frames = MIN(config->backing, config->ram) / GUEST_PAGE;
    struct domain *domain;
    int events[2];

    if (pipe2(events, O_CLOEXEC)) {
        guest_host_failure("event channel");
    }
    guest->domain_file = create_file(
        "dmio-domain", sizeof(*domain) + gfns * sizeof(domain->p2m[0]));
    guest->frames =
        create_file("dmio-frames", (ram_frames + SPARE_FRAMES) * GUEST_PAGE);
    guest->kernel = create_kernel();
    guest->fw_cfg = create_fw_cfg(config->fw_cfg);
    guest->disk = create_file("dmio-disk", config->disk_size);
    guest->cdrom = create_file("dmio-cdrom", config->cdrom_size);

    domain = guest->domain = (struct domain *)guest->domain_file.data;
    g_assert(domain);
    domain->gfns = gfns;
    domain->low_ram_end = low_end;
    domain->high_ram_end = high_end;
    domain->ram_frames = ram_frames;
    domain->next_frame = ram_frames;
    domain->frames = ram_frames + SPARE_FRAMES;
    domain->vcpus = config->vcpus;
    domain->frames_fd = guest->frames.fd;
    domain->event_read_fd = guest_raise_fd(events[0]);
    domain->event_write_fd = events[1];
    domain->has_grant_device = !config->no_grant_device;
    for (unsigned vcpu = 0; vcpu < config->vcpus; vcpu++) {
        domain->slots[vcpu].vp_eport = PORT_OF_VCPU(vcpu);
    }
}

void guest_destroy_domain(Guest *guest)
{
    close(guest->domain->event_read_fd);
    close(guest->domain->event_write_fd);
    destroy_file(&guest->domain_file);
    destroy_file(&guest->frames);
    destroy_file(&guest->kernel);
    destroy_file(&guest->fw_cfg);
    destroy_file(&guest->disk);
    destroy_file(&guest->cdrom);
    g_queue_clear(&guest->removed_frames);
}
