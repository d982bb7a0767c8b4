/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's and the CPU's counters for QEMU's main thread. */
#include "profile.h"

#include <linux/perf_event.h>
#include <math.h>

/* Returns -1 if there is no such counter, as in most virtual machines. */
static int open_counter(const Run *run, uint32_t type, uint64_t config)
{
    struct perf_event_attr attributes = { .size = sizeof(attributes),
                                          .type = type,
                                          .config = config,
                                          .exclude_kernel = true,
                                          .exclude_hv = true };

    return syscall(SYS_perf_event_open, &attributes, guest_qemu_pid(run->guest),
                   -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static double close_counter(int fd)
{
    uint64_t value = 0;

    if (fd < 0) {
        return NAN;
    }
    if (read(fd, &value, sizeof(value)) != sizeof(value)) {
        value = 0;
    }
    close(fd);
    return value ? (double)value : NAN;
}

void count_with_cpu(const struct job *job, const struct settings *settings,
                    double counts[COUNTS])
{
    g_autoptr(Run) run = run_start(job, settings, NULL);
    int clock, cycles, instructions;
    uint64_t units;

    command_repeat(run);
    clock = open_counter(run, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
    cycles = open_counter(run, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
    instructions =
        open_counter(run, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
    units = command_repeat(run);
    counts[COUNT_CPU_NS] = close_counter(clock) / units;
    counts[COUNT_CYCLES] = close_counter(cycles) / units;
    counts[COUNT_IPC] =
        close_counter(instructions) / units / counts[COUNT_CYCLES];
    command_stop(run);
}
