/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Preloaded into dom0's vchan-socket-proxy alone.  If it connects again before
 * the stubdomain's end has run, that end never sees the disconnect, and libxl
 * waits in vain for QMP's greeting.  So this gives the other end time to run.
 */
#include <dlfcn.h>
#include <unistd.h>

enum {
    PAUSE_US = 500000
};

/* Declared here, so that this builds without Xen's headers. */
void *libxenvchan_client_init(void *logger, int domain, const char *path);

void *libxenvchan_client_init(void *logger, int domain, const char *path)
{
    typeof(libxenvchan_client_init) *real =
        (typeof(real))dlsym(RTLD_NEXT, __func__);

    usleep(PAUSE_US);
    return real(logger, domain, path);
}
