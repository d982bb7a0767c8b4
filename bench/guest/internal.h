/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef DMIO_GUEST_INTERNAL_H
#define DMIO_GUEST_INTERNAL_H

#include "guest.h"

/* A memfd, which QEMU inherits, so that no run leaves files behind. */
struct shared_file {
    int fd;
    uint8_t *data;
    uint64_t size;
};

struct guest {
    struct guest_config config;
    char *error;

    struct domain *domain;
    struct shared_file domain_file, frames, kernel, fw_cfg, disk, cdrom;
    GQueue removed_frames;

    GPid child; /* QEMU or its wrapper; 0 once reaped */
    int output_fd, qmp_fd;
    GString *qmp_input;
    GHashTable *symbols;

    unsigned vcpu;
    struct {
        unsigned replies;
        uint64_t posted_ns;
    } vcpus[DOMAIN_MAX_VCPUS];
    uint64_t requests, service_ns, string_service_ns;
    uint32_t max_rep;
};

/* For failures of the host, such as a lack of memory. Exits. */
G_NORETURN void guest_host_failure(const char *what);

/* Renumbers a descriptor that QEMU will poll, to lie above its own. */
int guest_raise_fd(int fd);

void guest_create_domain(Guest *guest);
void guest_destroy_domain(Guest *guest);

/* incoming_fd is a saved state, or -1. */
bool guest_spawn(Guest *guest, int incoming_fd);
/* Fails the guest if QEMU has gone, or if a wait has taken too long. */
bool guest_may_go_on(Guest *guest, uint64_t since_ns, const char *awaited);
/* The other side wakes word after a change, if it sees sleeping set. */
bool guest_await_change(Guest *guest, atomic_uint *word, unsigned seen,
                        atomic_uint *sleeping, const char *awaited);

#endif
