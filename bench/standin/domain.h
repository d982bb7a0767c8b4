/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the stand-in hypervisor, inside QEMU, shares with the guest process.
 *
 * The domain file holds struct domain, then the p2m table. The frames file
 * holds memory; the p2m says which frame stands behind each guest frame number
 * (gfn). A pipe carries event ports to QEMU, as /dev/xen/evtchn does, and a
 * futex carries replies back.
 */
#ifndef DMIO_STANDIN_DOMAIN_H
#define DMIO_STANDIN_DOMAIN_H

#include <linux/futex.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <xen/xen.h>
#include <xen/hvm/ioreq.h>

#include "probe.h"

#define DOMAIN_FD_VARIABLE "DMIO_STANDIN_FD"
#define DOMAIN_ID 1
#define DOMAIN_PAGE_SHIFT 12
#define DOMAIN_PAGE 4096
#define DOMAIN_MAX_VCPUS 128
#define DOMAIN_MAX_CLAIMS 1024
#define DOMAIN_MAX_GRANTS 4096
#define DOMAIN_MAX_VRAM_PAGES 65536
#define DOMAIN_LOG_SIZE (1U << 20)
#define DOMAIN_CALL_ARGS 8

#define GFN_VGA_START 0xa0
#define GFN_VGA_END 0xc0
#define GFN_LOW_RAM_END 0xf0000
#define GFN_4G 0x100000

/* A p2m entry of zero means "as at boot", so a huge guest costs no set-up. */
#define P2M_INITIAL 0
#define P2M_FRAME(frame) ((frame) + 1)
#define P2M_ABSENT UINT32_MAX
#define NO_FRAME (-1)

#define PORT_BUFFERED 1
#define PORT_OF_VCPU(vcpu) ((vcpu) + 2)

#define CACHE_ALIGNED __attribute__((aligned(64)))

/* A delivered port stays masked, holding one event, until it is unmasked. */
enum port_state {
    PORT_OPEN,
    PORT_MASKED,
    PORT_HOLDING,
};

struct domain_port {
    CACHE_ALIGNED atomic_uint state;
};

/* Written by the stand-in when QEMU notifies the vCPU. */
struct domain_reply {
    CACHE_ALIGNED atomic_uint count;
    atomic_uint sleeping;
    uint64_t started_ns; /* QEMU's last event or reply before this one */
    uint64_t finished_ns;
};

enum domain_counter {
    COUNT_MAPS,         /* foreign mapping calls */
    COUNT_PAGES_MAPPED, /* pages that they asked for */
    COUNT_UNMAPS,       /* calls that removed foreign pages */
    COUNT_BYTES_MAPPED, /* foreign bytes mapped now, holes included */
    COUNT_PEAK_BYTES_MAPPED,
    COUNT_GRANT_MAPS,
    COUNT_GRANTS_MAPPED, /* granted pages mapped now */
    COUNT_HYPERCALLS,    /* all but those of event channels */
    COUNT_DIRTY_CALLS,
    COUNT_SHUTDOWNS,
    COUNT_REBOOTS,
    DOMAIN_COUNTERS,
};

enum domain_event_kind {
    EVENT_ISA_IRQ,    /* which: line; value: level */
    EVENT_PCI_INTX,   /* which: device * 4 + pin; value: level */
    EVENT_GSI,        /* which: line; value: level */
    EVENT_MSI,        /* which: address; value: data */
    EVENT_LINK_ROUTE, /* which: link; value: line */
    EVENT_DIRTY,      /* which: first gfn; value: pages */
};

struct domain_event {
    uint32_t kind;
    uint32_t value;
    uint64_t which;
};

struct domain_log {
    atomic_uint written, taken;
    atomic_bool overflowed;
    struct domain_event events[DOMAIN_LOG_SIZE];
};

/* A range of one ioreq type that QEMU has asked to serve. */
struct domain_claim {
    uint64_t first, last;
    uint32_t type;
};

struct domain_grant {
    uint64_t gfn;
    bool valid, writable;
};

/* A function for QEMU's main thread to run before its next reply. */
struct domain_call {
    CACHE_ALIGNED atomic_bool pending;
    uint64_t function;
    uint64_t args[DOMAIN_CALL_ARGS];
    uint64_t result;
};

struct domain {
    /* These two pages are the ioreq server's resource, in Xen's order. */
    union {
        buffered_iopage_t ring;
        char ring_page[DOMAIN_PAGE];
    };
    ioreq_t slots[DOMAIN_MAX_VCPUS];

    /* Set by the guest before QEMU starts. */
    uint64_t gfns, low_ram_end, high_ram_end;
    uint32_t ram_frames, frames;
    uint32_t vcpus;
    int frames_fd, event_read_fd, event_write_fd;
    bool has_grant_device;

    /* Set by the stand-in. */
    pid_t qemu_pid;
    uint64_t qemu_base, run_probe;
    atomic_uint times_enabled;

    CACHE_ALIGNED atomic_uint next_frame;
    _Atomic uint64_t map_limit;
    _Atomic uint64_t counters[DOMAIN_COUNTERS];
    atomic_uint isa_edges[16], isa_sleeping;

    struct domain_port ports[PORT_OF_VCPU(DOMAIN_MAX_VCPUS)];
    struct domain_reply replies[DOMAIN_MAX_VCPUS];
    struct domain_call call;
    struct probe probe;

    uint32_t claim_count;
    struct domain_claim claims[DOMAIN_MAX_CLAIMS];
    struct domain_grant grants[DOMAIN_MAX_GRANTS];

    uint64_t vram_gfn, vram_pages;
    atomic_bool vram_written[DOMAIN_MAX_VRAM_PAGES];

    struct domain_log interrupts, dirty;
    atomic_uint p2m[];
};

static inline uint64_t now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static inline void futex_wake(atomic_uint *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT32_MAX, NULL, NULL, 0);
}

static inline int64_t domain_frame(struct domain *domain, uint64_t gfn)
{
    uint32_t entry = gfn < domain->gfns ? domain->p2m[gfn] : P2M_ABSENT;

    if (entry != P2M_INITIAL) {
        return entry == P2M_ABSENT ? NO_FRAME : (int64_t)entry - 1;
    }
    if (gfn < domain->low_ram_end) {
        return gfn >= GFN_VGA_START && gfn < GFN_VGA_END
                   ? NO_FRAME
                   : (int64_t)(gfn % domain->ram_frames);
    }
    if (gfn >= GFN_4G && gfn < domain->high_ram_end) {
        return (gfn - GFN_4G + domain->low_ram_end) % domain->ram_frames;
    }
    return NO_FRAME;
}

static inline int64_t domain_new_frame(struct domain *domain)
{
    uint32_t frame = atomic_fetch_add(&domain->next_frame, 1);

    return frame < domain->frames ? (int64_t)frame : NO_FRAME;
}

static inline bool domain_deliver(struct domain *domain, uint32_t port)
{
    return write(domain->event_write_fd, &port, sizeof(port)) == sizeof(port);
}

#endif
