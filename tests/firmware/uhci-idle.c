/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An idle UHCI controller sleeps, and nothing that matters waits for it.
 *
 * These tests ask QEMU when its next timer is due, and don't time its answers,
 * so a loaded machine can't fail them.
 */
#include "uhci.h"
#include "support.h"

#define MEMORY 0x10000
#define REPORT (MEMORY + 3 * GUEST_PAGE)
#define SPARE_TD (MEMORY + UHCI_MEMORY)
#define USBSTS (UHCI_PORTS + 0x02)
#define FRNUM (UHCI_PORTS + 0x06)

#define FRAME_NS INT64_C(1000000)
#define FRAME_US 1000
#define FRAMES 1024
#define MAX_SLEEP_NS (64 * FRAME_NS)

#define TABLET "-usb", "-device", "usb-tablet"

static struct tablet start_tablet(Guest *guest)
{
    struct tablet tablet = { .guest = guest, .memory = MEMORY };

    tablet_start(&tablet);
    return tablet;
}

static int64_t next_timer_ns(Guest *guest)
{
    enum {
        QEMU_CLOCK_VIRTUAL = 1
    };

    return (int64_t)GUEST_CALL(guest, "qemu_clock_deadline_ns_all",
                               QEMU_CLOCK_VIRTUAL, UINT32_MAX);
}

static void wait_for_deep_sleep(Guest *guest)
{
    GUEST_WAIT_UNTIL(guest, next_timer_ns(guest) > MAX_SLEEP_NS * 3 / 4);
}

static unsigned x_of(const uint8_t *report)
{
    return report[1] | report[2] << 8;
}

static void assert_input_arrives(struct tablet *tablet, unsigned x)
{
    Guest *guest = tablet->guest;
    uint8_t report[TABLET_REPORT_SIZE];

    tablet_move(tablet, x, 1);
    if (next_timer_ns(guest) > FRAME_NS) {
        g_assert_cmpuint(x_of(guest_memory(guest, REPORT)), ==, x);
    }
    tablet_take_report(tablet, report);
    g_assert_cmpuint(x_of(report), ==, x);
}

static void test_input(void)
{
    g_autoptr(Guest) guest = START_PATCHED(.args = ARGS(TABLET));
    struct tablet tablet = start_tablet(guest);

    for (unsigned x = 100; x <= 200; x += 100) {
        wait_for_deep_sleep(guest);
        g_assert_cmpint(next_timer_ns(guest), <=, MAX_SLEEP_NS);
        assert_input_arrives(&tablet, x);
    }
}

/* Returns the frame number, and the times between which it was read. */
static unsigned read_frame_number(Guest *guest, int64_t *from, int64_t *to)
{
    unsigned number;

    *from = (int64_t)now_ns();
    number = guest_in(guest, FRNUM, 2);
    *to = (int64_t)now_ns();
    return number;
}

static void test_frame_number(void)
{
    g_autoptr(Guest) guest = START_PATCHED(.args = ARGS(TABLET));
    int64_t from[2], to[2];
    unsigned first;

    start_tablet(guest);
    /* The frames that set the tablet up keep it awake on the next lap. */
    g_usleep((gulong)(FRAMES + 1) * FRAME_US);
    wait_for_deep_sleep(guest);
    first = read_frame_number(guest, &from[0], &to[0]);

    for (gulong pause = 5; pause < 30; pause += 7) {
        int64_t least, most;
        unsigned frames;

        wait_for_deep_sleep(guest);
        g_usleep(pause * FRAME_US);
        frames = read_frame_number(guest, &from[1], &to[1]) - first;
        least = (from[1] - to[0]) / FRAME_NS;
        most = (to[1] - from[0]) / FRAME_NS + 1;
        g_assert_cmpint((frames - least) % FRAMES, <=, most - least);
    }
}

/* Some drivers count laps by an inactive TD that interrupts in one frame. */
static void test_periodic_interrupt(void)
{
    enum {
        TD_INTERRUPT = 1 << 24
    };
    g_autoptr(Guest) guest = START_PATCHED(.args = ARGS(TABLET));
    uint32_t td[4] = { 0, TD_INTERRUPT }, link = SPARE_TD;
    int64_t from, to, due;
    unsigned frame;

    start_tablet(guest);
    wait_for_deep_sleep(guest);
    frame = (guest_in(guest, FRNUM, 2) + 50) % FRAMES;
    wait_for_deep_sleep(guest);

    /* No register says that this has been added. */
    guest_read(guest, MEMORY + 4 * frame, &td[0], sizeof(td[0]));
    guest_write(guest, SPARE_TD, td, sizeof(td));
    guest_write(guest, MEMORY + 4 * frame, &link, sizeof(link));
    GUEST_WAIT_UNTIL(guest, guest_took_pci_interrupt(guest));
    guest_out(guest, USBSTS, 2, guest_in(guest, USBSTS, 2));
    guest_took_pci_interrupt(guest);

    due = (frame - read_frame_number(guest, &from, &to)) % FRAMES + 1;
    due = to + due * FRAME_NS;
    wait_for_deep_sleep(guest);
    for (;;) {
        int64_t now = (int64_t)now_ns();
        int64_t timer = now + next_timer_ns(guest);

        if (guest_took_pci_interrupt(guest) || (int64_t)now_ns() > due) {
            break;
        }
        g_assert_cmpint(timer, <=, due);
        g_usleep(FRAME_US);
    }
}

static void test_restore(void)
{
    g_autoptr(Guest) guest = START_PATCHED(.args = ARGS(TABLET));
    struct tablet tablet = start_tablet(guest);

    wait_for_deep_sleep(guest);
    guest_restore(guest, stock_qemu());
    g_assert_cmpint(next_timer_ns(guest), <=, FRAME_NS);
    assert_input_arrives(&tablet, 100);

    guest_restore(guest, patched_qemu());
    wait_for_deep_sleep(guest);
    assert_input_arrives(&tablet, 200);
}

static void assert_stays_awake(Guest *guest)
{
    start_tablet(guest);
    for (int i = 0; i < 20; i++) {
        g_usleep((gulong)5 * FRAME_US);
        g_assert_cmpint(next_timer_ns(guest), <=, FRAME_NS);
    }
}

static void test_other_device(void)
{
    g_autoptr(Guest) guest =
        START_PATCHED(.args = ARGS(TABLET, "-blockdev", "null-co,node-name=key",
                                   "-device", "usb-storage,drive=key"));

    assert_stays_awake(guest);
}

static void test_off(void)
{
    g_autoptr(Guest) guest =
        START_PATCHED(.args = ARGS(TABLET), .machine_options = "dmio=off");

    assert_stays_awake(guest);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/uhci/input", test_input);
    g_test_add_func("/uhci/frame-number", test_frame_number);
    g_test_add_func("/uhci/periodic-interrupt", test_periodic_interrupt);
    g_test_add_func("/uhci/restore", test_restore);
    g_test_add_func("/uhci/other-device", test_other_device);
    g_test_add_func("/uhci/off", test_off);
    return g_test_run();
}
