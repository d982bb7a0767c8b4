/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * second-server DOMID buffered|plain: an ioreq server beside QEMU, with or
 * without a buffered ring, for the guest's tests of the PCI address latch.
 * It serves one vCPU, and ends when the guest says so.
 */
#define __XEN_TOOLS__
#include <err.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <xendevicemodel.h>
#include <xenevtchn.h>
#include <xenforeignmemory.h>

#include <xen/hvm/ioreq.h>
#include <xen/memory.h>

#include "../guest/second-server.h"

enum {
    PAGE = 4096,
    LATCH = 0xcf8
};

static xendevicemodel_handle *model;
static domid_t domain;
static ioservid_t server;
static uint32_t latch, latch_writes;
static bool finished;

static void check(bool ok, const char *what)
{
    if (!ok) {
        err(1, "cannot %s", what);
    }
}

static void claim(uint16_t first, uint16_t last)
{
    check(!xendevicemodel_map_io_range_to_ioreq_server(model, domain, server, 0,
                                                       first, last),
          "claim ports");
}

static void obey(uint32_t command)
{
    if (command == SECOND_CLAIM_LATCH) {
        claim(LATCH, LATCH + 3);
    } else if (command == SECOND_RELEASE_LATCH) {
        check(!xendevicemodel_unmap_io_range_from_ioreq_server(
                  model, domain, server, 0, LATCH, LATCH + 3),
              "release the latch");
    } else {
        finished = true;
    }
}

static uint32_t serve_read(unsigned type, uint64_t address)
{
    if (type == IOREQ_TYPE_PCI_CONFIG) {
        return SECOND_ID + (uint8_t)address;
    }
    return address == SECOND_PORT ? latch_writes : latch;
}

static void serve_write(unsigned type, uint64_t address, uint32_t value)
{
    if (type == IOREQ_TYPE_PIO && address == SECOND_PORT) {
        obey(value);
    } else if (type == IOREQ_TYPE_PIO && address == LATCH) {
        latch = value;
        latch_writes++;
    }
}

/* As QEMU does before each request. */
static void drain(volatile buffered_iopage_t *ring)
{
    while (ring->read_pointer != ring->write_pointer) {
        buf_ioreq_t slot =
            ring->buf_ioreq[ring->read_pointer % IOREQ_BUFFER_SLOT_NUM];

        serve_write(slot.type, slot.addr, slot.data);
        ring->read_pointer++;
    }
}

static void *map_frames(unsigned long first, unsigned long count)
{
    xenforeignmemory_handle *memory = xenforeignmemory_open(NULL, 0);
    void *pages = NULL;

    check(memory && xenforeignmemory_map_resource(
                        memory, domain, XENMEM_resource_ioreq_server, server,
                        first, count, &pages, PROT_READ | PROT_WRITE, 0),
          "map the request pages");
    return pages;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        errx(2, "usage: second-server DOMID buffered|plain");
    }
    bool buffered = !strcmp(argv[2], "buffered");
    xenevtchn_handle *events = xenevtchn_open(NULL, 0);

    domain = (domid_t)strtoul(argv[1], NULL, 10);
    model = xendevicemodel_open(NULL, 0);
    check(events && model, "open Xen's devices");
    check(!xendevicemodel_create_ioreq_server(model, domain, buffered, &server),
          "create a server");
    buffered_iopage_t *ring = buffered ? map_frames(0, 1) : NULL;
    volatile ioreq_t *request = map_frames(1, 1);

    claim(SECOND_PORT, SECOND_PORT + 3);
    check(!xendevicemodel_map_pcidev_to_ioreq_server(model, domain, server, 0,
                                                     0, SECOND_SLOT, 0),
          "claim a PCI device");
    check(!xendevicemodel_set_ioreq_server_state(model, domain, server, 1),
          "enable the server");
    int port = xenevtchn_bind_interdomain(events, domain, request->vp_eport);
    check(port >= 0, "bind the event channel");
    puts("serving");
    fflush(stdout);

    while (!finished) {
        check(xenevtchn_pending(events) == port &&
                  !xenevtchn_unmask(events, port),
              "wait for a request");
        if (request->state != STATE_IOREQ_READY) {
            continue;
        }
        if (ring) {
            drain(ring);
        }
        if (request->dir == IOREQ_READ) {
            request->data = serve_read(request->type, request->addr);
        } else {
            serve_write(request->type, request->addr, request->data);
        }
        /* Pairs with the barrier after Xen's read of the state. */
        atomic_thread_fence(memory_order_release);
        request->state = STATE_IORESP_READY;
        check(!xenevtchn_notify(events, port), "reply");
    }
    check(!xendevicemodel_destroy_ioreq_server(model, domain, server),
          "destroy the server");
    return 0;
}
