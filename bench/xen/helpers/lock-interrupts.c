/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Preloaded into the emulator that runs the bed, not into a device model.
 *
 * When a nested guest writes CR8 with an interrupt pending, as OVMF does,
 * QEMU 7.2 raises it without its global lock and aborts. Debian builds TCG as
 * a module, so the function that asserts can be wrapped in the lock.
 */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>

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

void tcg_handle_interrupt(void *cpu, int mask)
{
    bool unlocked = qemu_mutex_iothread_locked && !qemu_mutex_iothread_locked();

    if (unlocked) {
        qemu_mutex_lock_iothread_impl(__FILE__, __LINE__);
    }
    real_handler()(cpu, mask);
    if (unlocked) {
        qemu_mutex_unlock_iothread();
    }
}
