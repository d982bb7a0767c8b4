/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Starts a Xen-enabled QEMU on the stand-in hypervisor, and plays its guest.
 *
 * One thread drives a guest. Several vCPUs are several requests in flight.
 *
 * When QEMU dies or hangs, or a device does not answer as it should, the
 * program prints the cause and the end of QEMU's output and exits with status
 * 1. With may_fail it goes on: guest_error() holds the first cause, reads give
 * all ones and nothing more is sent.
 */
#ifndef DMIO_GUEST_H
#define DMIO_GUEST_H

#include <sched.h>

#include <glib.h>
#include <json-glib/json-glib.h>

#include "standin/domain.h"

#define KiB UINT64_C(1024)
#define MiB (1024 * KiB)
#define GiB (1024 * MiB)
#define GUEST_PAGE ((uint64_t)DOMAIN_PAGE)
#define GUEST_MAX_REP 4096

typedef struct guest Guest;

/* Only qemu is required. Everything must outlive the guest. */
struct guest_config {
    const char *qemu;
    const char *machine;         /* default xenfv */
    const char *machine_options; /* such as "dmio-poll-us=50" */
    const char *const *args;     /* more arguments for QEMU, NULL-ended */
    const char *const *wrapper;  /* a command that runs QEMU, NULL-ended */

    uint64_t ram;     /* default 64 MiB; beyond 3840 MiB it goes on at 4 GiB */
    uint64_t backing; /* if less than ram, guest pages share frames */
    unsigned vcpus;   /* default 1 */

    GBytes *fw_cfg;      /* adds fw_cfg, with this as FW_CFG_TEST_FILE */
    uint64_t disk_size;  /* adds an IDE disk, primary master */
    uint64_t cdrom_size; /* adds a CD-ROM, secondary master */
    const char *vga;     /* adds "VGA" or "cirrus-vga", at PCI_VGA */

    const cpu_set_t *cpus; /* for QEMU; default: those of this process */
    bool no_grant_device;
    uint64_t rlimit_as; /* at exec; stock QEMU lifts it when it runs as root */
    unsigned spin_us;   /* before a wait sleeps; default 20 */
    unsigned timeout_s; /* for any one wait; default 60 */
    bool may_fail;
};

/*
 * The first of the NULL-ended paths that exists, from the program's folder, so
 * that a moved or staged installation works too. Free it.
 */
char *find_near_program(const char *const *paths);

/* Life cycle */

/* Returns when the machine runs. Never NULL. */
Guest *guest_start(const struct guest_config *config);
/* Makes QEMU quit, and fails unless it exits with status 0. */
bool guest_stop(Guest *guest);
/* Stops QEMU if it still runs. */
void guest_free(Guest *guest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Guest, guest_free)

/* Saves the devices and restores them in qemu, with -incoming. RAM stays. */
bool guest_restore(Guest *guest, const char *qemu);

const char *guest_error(const Guest *guest);
void guest_fail(Guest *guest, const char *format, ...) G_GNUC_PRINTF(2, 3);
pid_t guest_qemu_pid(const Guest *guest);
/* All that QEMU has printed. Free it. */
char *guest_qemu_output(Guest *guest);
/* A field of QEMU's /proc/PID/status, such as "VmSize", in bytes. */
uint64_t guest_qemu_memory(Guest *guest, const char *field);

/*
 * Runs a QMP command. arguments is a JSON object or NULL. Returns the result,
 * to be unreferenced, or NULL. QEMU's refusal goes to error if there is one,
 * and fails the guest otherwise.
 */
JsonNode *guest_qmp(Guest *guest, const char *command, const char *arguments,
                    GError **error);
/* The same, for a command that must succeed and whose result is of no use. */
bool guest_qmp_run(Guest *guest, const char *command, const char *arguments);

/* Requests */

/* Sends request as it is, however malformed, and does not wait. */
void guest_post(Guest *guest, unsigned vcpu, const ioreq_t *request);
/* Waits for the reply and returns its data. */
uint64_t guest_wait(Guest *guest, unsigned vcpu);
/* The slot that QEMU reads, for tests that change it under QEMU's hands. */
ioreq_t *guest_slot(Guest *guest, unsigned vcpu);

/* The calls below use this vCPU, at first 0, and wait for the reply. */
void guest_use_vcpu(Guest *guest, unsigned vcpu);
uint64_t guest_request(Guest *guest, const ioreq_t *request);
uint32_t guest_in(Guest *guest, uint16_t port, unsigned size);
void guest_out(Guest *guest, uint16_t port, unsigned size, uint32_t value);
uint64_t guest_mmio_read(Guest *guest, uint64_t address, unsigned size);
void guest_mmio_write(Guest *guest, uint64_t address, unsigned size,
                      uint64_t value);
void guest_invalidate(Guest *guest);
/* A request that reaches no device, on any release. */
void guest_round_trip(Guest *guest);

/* Takes off the front of a string of any length what Xen would send first. */
ioreq_t guest_cut_rep(ioreq_t *rest);
/* Cuts strings at fewer elements than Xen would. */
void guest_limit_reps(Guest *guest, uint32_t count);
/* Sends a string of any length, cut as Xen cuts it. */
void guest_rep(Guest *guest, ioreq_t string);
void guest_ins(Guest *guest, uint16_t port, unsigned size, uint64_t buffer,
               uint32_t count);
void guest_outs(Guest *guest, uint16_t port, unsigned size, uint64_t buffer,
                uint32_t count);

/* Whether Xen would forward this access. Nothing above checks that. */
bool guest_is_claimed(Guest *guest, const ioreq_t *request);

/* Queues a write below 1 MiB, or returns false if the ring is full. */
bool guest_ring_push(Guest *guest, uint8_t type, uint32_t address,
                     unsigned size, uint64_t value);
/* Xen does this after each push. */
void guest_ring_notify(Guest *guest);
buffered_iopage_t *guest_ring(Guest *guest);

/* Memory */

/* Valid to the end of the page; NULL if that is absent. Reaches VRAM too. */
uint8_t *guest_memory(Guest *guest, uint64_t address);
void guest_read(Guest *guest, uint64_t address, void *data, size_t size);
/* Unlike a store through guest_memory(), this marks VRAM dirty. */
void guest_write(Guest *guest, uint64_t address, const void *data, size_t size);
uint8_t *guest_disk(Guest *guest);
uint8_t *guest_cdrom(Guest *guest);

/*
 * Ballooning. None of these invalidates. A new frame is zeroed. An old one
 * keeps its bytes, for stale mappings to show, until 16384 more are removed.
 */
void guest_remove_page(Guest *guest, uint64_t address);
void guest_populate_page(Guest *guest, uint64_t address);
void guest_swap_page(Guest *guest, uint64_t address);
/* Whether QEMU maps the frame that guest_memory() once returned. */
bool guest_frame_is_mapped(Guest *guest, const uint8_t *frame);
/* Foreign mappings past this total fail with ENOMEM. 0 lifts the limit. */
void guest_limit_mappings(Guest *guest, uint64_t bytes);

void guest_grant(Guest *guest, uint32_t ref, uint64_t address, bool writable);
void guest_revoke(Guest *guest, uint32_t ref);

/* Observation */

uint64_t guest_counter(const Guest *guest, enum domain_counter counter);
void guest_reset_peak(Guest *guest);
/* Totals over all replies. Service time runs from QEMU's event to its reply. */
uint64_t guest_requests(const Guest *guest);
uint64_t guest_service_ns(const Guest *guest);
/* The part of it that went to requests with a buffer. */
uint64_t guest_string_service_ns(const Guest *guest);

/* Each struct domain_event since the last call, in order. */
GArray *guest_take_interrupts(Guest *guest);
unsigned guest_isa_edges(const Guest *guest, unsigned line);
/* Waits until the line has risen more than seen times. */
bool guest_wait_isa_edge(Guest *guest, unsigned line, unsigned seen);

/* QEMU reports dirty pages only in this mode, as during a migration. */
void guest_log_dirty(Guest *guest, bool on);
/* The gfns (uint64_t) reported since the last call, sorted, each once. */
GArray *guest_take_dirty(Guest *guest);

/* Calls into QEMU */

/* A symbol's address inside QEMU, or 0. The binary must not be stripped. */
uint64_t guest_symbol(Guest *guest, const char *name);
/* Runs a function on QEMU's main thread, under the BQL. */
uint64_t guest_call(Guest *guest, const char *function,
                    const uint64_t args[DOMAIN_CALL_ARGS]);
#define GUEST_CALL(guest, function, ...) \
    guest_call(guest, function, (uint64_t[DOMAIN_CALL_ARGS]){ __VA_ARGS__ })
uint64_t guest_call_address(Guest *guest, uint64_t function,
                            const uint64_t args[DOMAIN_CALL_ARGS]);
/* xen_map_cache() on main RAM, in the form that this release has. */
uint64_t guest_map_cache(Guest *guest, uint64_t address, uint64_t size,
                         bool lock);
/* Times a loop over the map cache, and fills in the results. */
bool guest_probe(Guest *guest, struct probe *probe);
/* Copies from or to an address inside QEMU. False if it is not mapped so. */
bool guest_peek(Guest *guest, uint64_t pointer, void *data, size_t size);
bool guest_poke(Guest *guest, uint64_t pointer, const void *data, size_t size);

#endif
