/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Preloaded into the emulator that runs the bed, not into a device model.
 *
 * Debian builds TCG as a module, so the function that raises an interrupt can
 * be wrapped.  That mends two faults of QEMU 7.2 with nested guests:
 *
 * - When one writes CR8 with an interrupt pending, as OVMF does, QEMU raises it
 *   without its global lock, and aborts.
 * - VMRUN and #VMEXIT change the mask of pending interrupts without that lock,
 *   and can erase the notice that the APIC has one.  If that was Xen's one-shot
 *   timer, the bed may stand still for good.  So keep repeating the notice.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    CPU_INTERRUPT_POLL = 0x10,
    MAX_CPUS = 8,
    REMINDER_US = 100000
};

/* Weak, since timeout(1) and other releases of QEMU get the preload too. */
#define FROM_QEMU __attribute__((weak))
FROM_QEMU bool qemu_mutex_iothread_locked(void);
FROM_QEMU void qemu_mutex_lock_iothread_impl(const char *file, int line);
FROM_QEMU void qemu_mutex_unlock_iothread(void);

void tcg_handle_interrupt(void *cpu, int mask);

typedef void Handler(void *cpu, int mask);

static Handler *real_handler(void)
{
    static Handler *_Atomic handler;

    if (!handler) {
        void *module =
            dlopen("/usr/lib/x86_64-linux-gnu/qemu/accel-tcg-x86_64.so",
                   RTLD_NOW | RTLD_NOLOAD);

        if (!module) {
            abort();
        }
        handler = (Handler *)dlsym(module, "tcg_handle_interrupt");
    }
    return handler;
}

static void *remind(void *cpu)
{
    for (;;) {
        usleep(REMINDER_US);
        tcg_handle_interrupt(cpu, CPU_INTERRUPT_POLL);
    }
    return NULL;
}

/* Needs the global lock. */
static void start_reminding(void *cpu)
{
    static void *known[MAX_CPUS];
    pthread_t thread;

    for (int i = 0; i < MAX_CPUS && known[i] != cpu; i++) {
        if (!known[i]) {
            known[i] = cpu;
            if (pthread_create(&thread, NULL, remind, cpu)) {
                abort();
            }
            return;
        }
    }
}

void tcg_handle_interrupt(void *cpu, int mask)
{
    bool unlocked = qemu_mutex_iothread_locked && !qemu_mutex_iothread_locked();

    if (unlocked) {
        qemu_mutex_lock_iothread_impl(__FILE__, __LINE__);
    }
    if (qemu_mutex_iothread_locked) {
        start_reminding(cpu);
    }
    real_handler()(cpu, mask);
    if (unlocked) {
        qemu_mutex_unlock_iothread();
    }
}
