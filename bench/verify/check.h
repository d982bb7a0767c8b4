/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The checks of dmio-bench verify.
 *
 * Each check runs in a process of its own. It passes by returning, and fails by
 * exiting with status 1, as guest_fail() does. It sees only what a guest and
 * the stand-in see, and its verdict never depends on the machine's speed.
 */
#ifndef DMIO_VERIFY_CHECK_H
#define DMIO_VERIFY_CHECK_H

#include <inttypes.h>

#include "noise.h"
#include "storage.h"

#define CHECK_EXIT_SKIPPED 77
/* A check's standard output is a summary, and lines that start with this. */
#define UNCHECKED_MARK '-'

/* The two binaries, and the user's wishes. */
struct subject {
    const char *stock, *patched;
    bool has_dmio; /* in the patched one */
    /* The devices and QMP commands of both, and "symbols" if both have them. */
    GHashTable *features;
    char **without;
    bool quick, strict;
    int64_t seed, requests; /* or -1 for the check's own */
    unsigned sweep_interval;
};

struct check {
    const char *name;
    void (*run)(const struct subject *subject, const void *params);
    const void *params;
    bool needs_dmio;
    bool slow; /* --quick leaves it out */
};

/* Each list ends with a check that has no name. */
extern const struct check differential_checks[], transfer_checks[],
    fault_checks[], held_memory_checks[];

/* Names something that this check leaves out, with the reason. */
void check_leave_out(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Ends the check without a verdict. */
G_NORETURN void check_skip(const char *format, ...) G_GNUC_PRINTF(1, 2);

bool subject_excludes(const struct subject *subject, const char *name);
/* Whether both binaries have a feature. If not, it is named as left out. */
bool subject_has(const struct subject *subject, const char *feature);
bool subject_has_drive(const struct subject *subject, enum drive_kind kind);
/* These skip the check if the answer is no. */
void subject_require(const struct subject *subject, const char *feature);
void subject_require_machine(const struct subject *subject,
                             struct guest_config config, const char *what);

/* A machine with the patched QEMU, and a disk on each controller it has. */
#define CHECK_DISK_SIZE MiB
#define CHECK_WORK_AREA MiB
#define CHECK_FREE_RAM (2 * MiB)

typedef struct machine {
    Guest *guest;
    Drive *drives[DRIVE_KINDS]; /* NULL for a kind that QEMU lacks */
} Machine;

Machine *machine_with_drives(const struct subject *subject,
                             struct guest_config config);
void machine_free(Machine *machine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_free)

/* Steps to the next kind of disk that the machine has. Start from -1. */
bool next_drive(const Machine *machine, int *kind);

#endif
