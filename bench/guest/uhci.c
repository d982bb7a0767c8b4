/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "uhci.h"

#include "drivers.h"

#define PCI_UHCI PCI_BDF(1, 2)
#define PCI_LEGACY_SUPPORT 0xc0
#define LEGACY_ROUTE_TO_PIRQ 0x2000

#define USBCMD UHCI_PORTS
#define USBSTS (UHCI_PORTS + 0x02)
#define USBINTR (UHCI_PORTS + 0x04)
#define FRNUM (UHCI_PORTS + 0x06)
#define FLBASEADD (UHCI_PORTS + 0x08)
#define PORTSC(port) (UHCI_PORTS + 0x10 + 2 * (port))
#define CMD_RUN_CONFIGURED 0xc1
#define INTR_ALL 0x0f
#define PORT_ENABLE 0x0004
#define PORT_CHANGES 0x000a
#define PORT_RESET 0x0200

#define LINK_END 1
#define LINK_QH 2
#define TD_ERRORS 0x00760000
#define TD_ACTIVE 0x00800000
#define TD_INTERRUPT 0x01000000
#define TD_THREE_TRIES 0x18000000
#define TD_SHORT_PACKET 0x20000000
#define PID_SETUP 0x2d
#define PID_IN 0x69

#define FRAMES 1024
#define TABLET_ADDRESS 2
#define TABLET_PACKET_SIZE 8
#define TIMEOUT_NS UINT64_C(30000000000)

/* The frame list, QHs, TDs and buffers each have a page. */
#define QH(tablet, n) ((tablet)->memory + GUEST_PAGE + (n)*128)
#define TD(tablet, n) ((tablet)->memory + 2 * GUEST_PAGE + (n)*48)
#define DATA(tablet) ((tablet)->memory + 3 * GUEST_PAGE)

/* QHs 0 to 7 are the skeleton's, for periods of 1 << n frames. */
enum {
    QH_EVERY_FRAME,
    QH_EVERY_8 = 3,
    SKELETON = 8,
    QH_CONTROL = 8,
    QH_INPUT
};
enum {
    TD_TERMINATOR,
    TD_SETUP,
    TD_STATUS,
    TD_INPUT /* and the one after */
};

static void put(const struct tablet *tablet, uint32_t address, uint32_t value)
{
    /* This publishes a descriptor to QEMU, as the driver's wmb() does. */
    __atomic_store_n((uint32_t *)guest_memory(tablet->guest, address),
                     GUINT32_TO_LE(value), __ATOMIC_RELEASE);
}

static void put_qh(const struct tablet *tablet, unsigned qh, uint32_t link,
                   uint32_t element)
{
    put(tablet, QH(tablet, qh) + 4, element);
    put(tablet, QH(tablet, qh), link);
}

/* The status goes last, since the controller may be looking at the TD. */
static void put_td(const struct tablet *tablet, unsigned td, uint32_t link,
                   uint32_t status, uint32_t token)
{
    put(tablet, TD(tablet, td), link);
    put(tablet, TD(tablet, td) + 8, token);
    put(tablet, TD(tablet, td) + 12, DATA(tablet));
    put(tablet, TD(tablet, td) + 4, status);
}

static uint32_t token(uint8_t pid, unsigned address, unsigned endpoint,
                      unsigned toggle, unsigned length)
{
    return pid | address << 8 | endpoint << 15 | toggle << 19 |
           (length - 1) << 21;
}

/* Acknowledges interrupts until one ends this TD. */
static void complete(const struct tablet *tablet, unsigned td)
{
    Guest *guest = tablet->guest;
    uint64_t start_ns = now_ns();
    uint32_t status = TD_ACTIVE;

    while (status & TD_ACTIVE && !guest_error(guest)) {
        if (guest_took_pci_interrupt(guest)) {
            guest_out(guest, USBSTS, 2, guest_in(guest, USBSTS, 2));
            guest_in(guest, FRNUM, 2);
            guest_read(guest, TD(tablet, td) + 4, &status, sizeof(status));
            status = GUINT32_FROM_LE(status);
        } else if (now_ns() - start_ns > TIMEOUT_NS) {
            guest_fail(guest, "raised no interrupt for a USB transfer");
        } else {
            g_usleep(50);
        }
    }
    if (status & TD_ERRORS) {
        guest_fail(guest, "ended a USB transfer with status %#x", status);
    }
}

/* Sends a control request that has no data stage. */
static void control(const struct tablet *tablet, unsigned address, uint8_t type,
                    uint8_t request, uint8_t value)
{
    const uint8_t setup[8] = { type, request, value };
    const uint32_t active = TD_ACTIVE | TD_THREE_TRIES;

    guest_write(tablet->guest, DATA(tablet), setup, sizeof(setup));
    put_td(tablet, TD_STATUS, LINK_END, active | TD_INTERRUPT,
           token(PID_IN, address, 0, 1, 0));
    put_td(tablet, TD_SETUP, TD(tablet, TD_STATUS), active,
           token(PID_SETUP, address, 0, 0, sizeof(setup)));
    put_qh(tablet, QH_CONTROL, LINK_END, TD(tablet, TD_SETUP));
    put(tablet, QH(tablet, QH_EVERY_FRAME), QH(tablet, QH_CONTROL) | LINK_QH);
    complete(tablet, TD_STATUS);
    put(tablet, QH(tablet, QH_EVERY_FRAME), LINK_END);
}

/*
 * Each frame leads through at most one periodic QH to the QH of every frame,
 * which holds an inactive TD. Frames 1, 3, 5 have the period 2, frames 2, 6, 10
 * the period 4, and so on.
 */
static void build_skeleton(const struct tablet *tablet)
{
    put_td(tablet, TD_TERMINATOR, LINK_END, 0, token(PID_IN, 0x7f, 0, 0, 0));
    put_qh(tablet, QH_EVERY_FRAME, LINK_END, TD(tablet, TD_TERMINATOR));
    for (unsigned qh = 1; qh < SKELETON; qh++) {
        put_qh(tablet, qh, QH(tablet, QH_EVERY_FRAME) | LINK_QH, LINK_END);
    }
    for (unsigned frame = 0; frame < FRAMES; frame++) {
        unsigned qh = __builtin_ctz(frame | FRAMES) + 1;

        put(tablet, tablet->memory + 4 * frame,
            QH(tablet, qh < SKELETON ? qh : QH_EVERY_FRAME) | LINK_QH);
    }
}

/* A queue ends in an inactive TD, which becomes the next transfer. */
static void ask_for_report(const struct tablet *tablet)
{
    unsigned toggle = tablet->reports % 2;

    put_td(tablet, TD_INPUT + !toggle, LINK_END, 0, token(PID_IN, 0, 0, 0, 0));
    put_td(tablet, TD_INPUT + toggle, TD(tablet, TD_INPUT + !toggle),
           TD_ACTIVE | TD_INTERRUPT | TD_THREE_TRIES | TD_SHORT_PACKET,
           token(PID_IN, TABLET_ADDRESS, 1, toggle, TABLET_PACKET_SIZE));
    /* A report is a short packet, after which the driver moves the queue on. */
    put(tablet, QH(tablet, QH_INPUT) + 4, TD(tablet, TD_INPUT + toggle));
}

void tablet_start(struct tablet *tablet)
{
    enum {
        SET_ADDRESS = 5,
        SET_CONFIGURATION = 9,
        SET_IDLE = 10
    };
    enum {
        TO_DEVICE = 0x00,
        TO_HID_INTERFACE = 0x21
    };
    Guest *guest = tablet->guest;

    pci_place_bar(guest, PCI_UHCI, 4, UHCI_PORTS);
    pci_write(guest, PCI_UHCI, PCI_LEGACY_SUPPORT, 2, LEGACY_ROUTE_TO_PIRQ);
    build_skeleton(tablet);
    guest_out(guest, FLBASEADD, 4, tablet->memory);
    guest_out(guest, FRNUM, 2, 0);
    guest_out(guest, USBINTR, 2, INTR_ALL);
    guest_out(guest, USBCMD, 2, CMD_RUN_CONFIGURED);
    guest_out(guest, PORTSC(0), 2, PORT_RESET);
    guest_out(guest, PORTSC(0), 2, PORT_ENABLE | PORT_CHANGES);

    control(tablet, 0, TO_DEVICE, SET_ADDRESS, TABLET_ADDRESS);
    control(tablet, TABLET_ADDRESS, TO_DEVICE, SET_CONFIGURATION, 1);
    control(tablet, TABLET_ADDRESS, TO_HID_INTERFACE, SET_IDLE, 0);

    tablet->reports = 0;
    put_qh(tablet, QH_INPUT, QH(tablet, QH_EVERY_FRAME) | LINK_QH, LINK_END);
    ask_for_report(tablet);
    put(tablet, QH(tablet, QH_EVERY_8), QH(tablet, QH_INPUT) | LINK_QH);
}

void tablet_poll_root_hub(const struct tablet *tablet)
{
    guest_in(tablet->guest, FRNUM, 2);
    for (unsigned read = 0; read < 4; read++) {
        guest_in(tablet->guest, PORTSC(read % 2), 2);
    }
}

void tablet_move(const struct tablet *tablet, unsigned x, unsigned y)
{
    g_autofree char *arguments = g_strdup_printf(
        "{\"events\": ["
        "{\"type\": \"abs\", \"data\": {\"axis\": \"x\", \"value\": %u}},"
        "{\"type\": \"abs\", \"data\": {\"axis\": \"y\", \"value\": %u}}]}",
        x, y);

    guest_qmp_run(tablet->guest, "input-send-event", arguments);
}

void tablet_take_report(struct tablet *tablet,
                        uint8_t report[TABLET_REPORT_SIZE])
{
    complete(tablet, TD_INPUT + tablet->reports++ % 2);
    guest_read(tablet->guest, DATA(tablet), report, TABLET_REPORT_SIZE);
    ask_for_report(tablet);
}
