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
/* The unit in which QEMU maps guest memory. */
#define BUCKET MiB

#define QEMU_RELEASE(major, minor) ((major)*100 + (minor))
#define ARGS(...) ((const char *const[]){ __VA_ARGS__, NULL })

typedef struct guest Guest;

/* The disks that storage.h can drive. */
enum drive_kind {
    DRIVE_IDE,
    DRIVE_AHCI,
    DRIVE_NVME,
    DRIVE_VIRTIO,
    DRIVE_USB,
    DRIVE_KINDS,
};

/* Only qemu is required. Everything must outlive the guest. */
struct guest_config {
    const char *qemu;
    const char *machine;         /* default xenfv */
    const char *machine_options; /* such as "dmio-poll-us=50" */
    const char *const *args;     /* more arguments for QEMU, NULL-ended */
    const char *const *wrapper;  /* a command that runs QEMU, NULL-ended */

    uint64_t ram;     /* default 64 MiB; beyond 3840 MiB it goes on at 4 GiB */
    uint64_t backing; /* if less than ram, guest pages share frames */
    /* Turns on populate-on-demand, with so many bytes behind all of RAM. */
    uint64_t pod_pool;
    unsigned vcpus; /* default 1 */

    enum dom0_kind dom0;
    uint64_t host_ram; /* default twice ram, and 4 GiB more */
    /* What a PVH or Arm dom0 pays to map or to unmap a page; default 1000. */
    unsigned page_hypercall_ns;
    bool xen_series;    /* Xen answers what QEMU publishes */
    bool in_stubdomain; /* QEMU may not ask Xen about the host */
    bool no_grant_device;

    GBytes *fw_cfg;      /* adds fw_cfg, with this as FW_CFG_TEST_FILE */
    uint64_t disk_size;  /* adds an IDE disk, primary master */
    uint64_t cdrom_size; /* adds a CD-ROM, secondary master */
    const char *vga;     /* adds "VGA" or "cirrus-vga", at PCI_VGA */
    /* Adds disks on other controllers. The IDE disk's size is disk_size. */
    uint64_t drive_sizes[DRIVE_KINDS];
    const char *drive_options;  /* for each -drive, such as "werror=report" */
    const char *virtio_options; /* for virtio-blk, such as "iothread=id" */
    unsigned storage_us;        /* what each read or write of a drive takes */

    bool sleeps;      /* the guest does not spin before it sleeps */
    bool shares_core; /* it sleeps, and it and QEMU are bound to one CPU */
    bool may_fail;
    const cpu_set_t *cpus; /* for QEMU; default: those of this process */
    uint64_t rlimit_as; /* at exec; stock QEMU lifts it when it runs as root */
    unsigned spin_us;   /* before a wait sleeps; default 20 */
    unsigned timeout_s; /* for any one wait; default 60 */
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

/* The monitor's stop and cont. A paused QEMU has disabled its ioreq server. */
bool guest_pause(Guest *guest);
bool guest_resume(Guest *guest);
/* Saves the devices and restores them in qemu, with -incoming. RAM stays. */
bool guest_restore(Guest *guest, const char *qemu);

const char *guest_error(const Guest *guest);
void guest_fail(Guest *guest, const char *format, ...) G_GNUC_PRINTF(2, 3);
pid_t guest_qemu_pid(const Guest *guest);
/* Compare it with QEMU_RELEASE(). */
unsigned guest_qemu_release(const Guest *guest);
/*
 * The CPU time of all QEMU's threads, ended ones too. For a thread that is
 * running at this moment, Linux lags by up to one timer tick.
 */
uint64_t guest_qemu_cpu_ns(Guest *guest);
/* All that QEMU has printed. Free it. */
char *guest_qemu_output(Guest *guest);
/* A field of QEMU's /proc/PID/status, such as "VmSize", in bytes. */
uint64_t guest_qemu_memory(Guest *guest, const char *field);

/* Waits for something that QEMU does on its own, for at most timeout_s. */
#define GUEST_WAIT_UNTIL(guest, condition)                           \
    for (uint64_t since_ns_ = now_ns();                              \
         !(condition) && guest_nap(guest, since_ns_, #condition);) { \
    }
/* Sleeps briefly. Fails the guest if QEMU has gone or the wait is too long. */
bool guest_nap(Guest *guest, uint64_t since_ns, const char *awaited);

/*
 * Runs a QMP command. arguments is a JSON object or NULL. Returns the result,
 * to be unreferenced, or NULL. QEMU's refusal goes to error if there is one,
 * and fails the guest otherwise.
 */
JsonNode *guest_qmp(Guest *guest, const char *command, const char *arguments,
                    GError **error);
/* The same, for a command that must succeed and whose result is of no use. */
bool guest_qmp_run(Guest *guest, const char *command, const char *arguments);
bool guest_qemu_has_dmio(Guest *guest);
/* A member of dmio-stats. It fails the guest if there is none of that name. */
uint64_t dmio_stat(Guest *guest, const char *name);

/* Requests */

/* Sends request as it is, however malformed, and does not wait. */
void guest_post(Guest *guest, unsigned vcpu, const ioreq_t *request);
/* Waits for the reply and returns its data. */
uint64_t guest_wait(Guest *guest, unsigned vcpu);
/* The slot that QEMU reads, for tests that change it under QEMU's hands. */
ioreq_t *guest_slot(Guest *guest, unsigned vcpu);

/*
 * The calls below use this vCPU, at first 0, and wait for the reply. As on Xen,
 * they send nothing to a paused QEMU, where reads give all ones, and they add
 * an invalidation after the reply if Xen has taken a page away meanwhile.
 * With xen_series, Xen may complete a single access without a round trip.
 */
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

/*
 * Ballooning. None of these invalidates. A new frame is zeroed. An old one
 * keeps its bytes, for stale mappings to show, until 16384 more are removed.
 */
void guest_remove_page(Guest *guest, uint64_t address);
void guest_populate_page(Guest *guest, uint64_t address);
void guest_swap_page(Guest *guest, uint64_t address);
/* Another domain has changed the p2m, so each vCPU owes an invalidation. */
void guest_defer_invalidation(Guest *guest);
/* Whether QEMU maps the frame that guest_memory() once returned. */
bool guest_frame_is_mapped(Guest *guest, const uint8_t *frame);

/* Past this total, a call to map memory fails with ENOMEM. 0 lifts a limit. */
void guest_limit_mappings(Guest *guest, uint64_t bytes);
/* Past this one, the call succeeds and each page fails with ENOMEM. */
void guest_limit_p2m_pool(Guest *guest, uint64_t bytes);
/* Replaces the errors that were asked for before. */
void guest_inject_map_errors(Guest *guest, struct map_errors errors);

void guest_grant(Guest *guest, uint32_t ref, uint64_t address, bool writable);
void guest_revoke(Guest *guest, uint32_t ref);

/* The files behind the drives */

uint8_t *guest_disk(Guest *guest);
uint8_t *guest_cdrom(Guest *guest);
uint8_t *guest_drive(Guest *guest, enum drive_kind kind);
void guest_set_storage_us(Guest *guest, unsigned latency_us);
/* I/O that touches these bytes of any drive gets EIO. Size 0 ends that. */
void guest_fail_storage(Guest *guest, uint64_t offset, uint64_t size);
/* While this is on, I/O starts and is counted, but does not end. */
void guest_hold_storage(Guest *guest, bool on);

/* Observation */

uint64_t guest_counter(const Guest *guest, enum domain_counter counter);
/* The round trips so far. It counts replies, so it is exact under polling. */
uint64_t guest_requests(const Guest *guest);
/* Service time runs from QEMU's event to its reply. */
uint64_t guest_service_ns(const Guest *guest);

/* Each struct domain_event since the last call, in order. */
GArray *guest_take_interrupts(Guest *guest);
/* Takes them too, and says whether one of them raised a PCI line. */
bool guest_took_pci_interrupt(Guest *guest);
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
/* The same for a symbol of the stand-in or another library, such as libc. */
uint64_t guest_library_symbol(Guest *guest, const char *name);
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
/* Returns a copy on QEMU's heap. */
uint64_t copy_into_qemu(Guest *guest, const void *data, size_t size);

#endif
