/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "check.h"

void check_leave_out(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    putchar(UNCHECKED_MARK);
    vprintf(format, args);
    putchar('\n');
    va_end(args);
}

void check_skip(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vprintf(format, args);
    putchar('\n');
    va_end(args);
    exit(CHECK_EXIT_SKIPPED);
}

bool subject_excludes(const struct subject *subject, const char *name)
{
    return subject->without &&
           g_strv_contains((const char *const *)subject->without, name);
}

/* Returns NULL if the feature is there. */
static const char *why_missing(const struct subject *subject,
                               const char *feature)
{
    if (subject_excludes(subject, feature)) {
        return "--without names it";
    }
    return g_hash_table_contains(subject->features, feature)
               ? NULL
               : "not in both binaries";
}

bool subject_has(const struct subject *subject, const char *feature)
{
    const char *reason = why_missing(subject, feature);

    if (reason) {
        check_leave_out("all that needs %s: %s", feature, reason);
    }
    return !reason;
}

bool subject_has_drive(const struct subject *subject, enum drive_kind kind)
{
    const char *const *device = drive_devices(kind);

    while (*device && subject_has(subject, *device)) {
        device++;
    }
    return !*device;
}

void subject_require(const struct subject *subject, const char *feature)
{
    const char *reason = why_missing(subject, feature);

    if (reason) {
        check_skip("it needs %s: %s", feature, reason);
    }
}

void subject_require_machine(const struct subject *subject,
                             struct guest_config config, const char *what)
{
    g_autoptr(Guest) guest = NULL;

    config.qemu = subject->stock;
    config.machine_options = NULL;
    config.may_fail = true;
    guest = guest_start(&config);
    if (guest_error(guest)) {
        check_skip("stock QEMU does not start with %s", what);
    }
}

Machine *machine_with_drives(const struct subject *subject,
                             struct guest_config config)
{
    Machine *machine = g_new0(Machine, 1);

    config.qemu = subject->patched;
    config.spin_us = 1;
    /* By default, a full disk would stop the guest. */
    config.drive_options = "werror=report";
    for (unsigned kind = 0; kind < DRIVE_KINDS; kind++) {
        if (kind == DRIVE_IDE || subject_has_drive(subject, kind)) {
            config.drive_sizes[kind] = CHECK_DISK_SIZE;
        }
    }
    machine->guest = guest_start(&config);
    for (unsigned kind = 0; kind < DRIVE_KINDS; kind++) {
        if (config.drive_sizes[kind]) {
            fill_noise(guest_drive(machine->guest, kind), CHECK_DISK_SIZE,
                       kind);
            machine->drives[kind] = drive_open(
                machine->guest, kind, CHECK_WORK_AREA + kind * DRIVE_WORK_SIZE);
        }
    }
    return machine;
}

void machine_free(Machine *machine)
{
    for (unsigned kind = 0; kind < DRIVE_KINDS; kind++) {
        g_clear_pointer(&machine->drives[kind], drive_free);
    }
    guest_free(machine->guest);
    g_free(machine);
}

bool next_drive(const Machine *machine, int *kind)
{
    do {
        ++*kind;
    } while (*kind < DRIVE_KINDS && !machine->drives[*kind]);
    return *kind < DRIVE_KINDS;
}
