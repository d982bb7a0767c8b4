/* SPDX-License-Identifier: GPL-2.0-or-later */
/* libxenstore: an empty store that accepts writes and forgets them. */
#include "standin.h"

#include <stdio.h>
#include <sys/eventfd.h>
#include <xenstore.h>

struct xs_handle *xs_open(unsigned long flags)
{
    return standin_open();
}

struct xs_handle *xs_daemon_open(void)
{
    return standin_open();
}

void xs_close(struct xs_handle *xsh)
{
}

void xs_daemon_close(struct xs_handle *xsh)
{
}

/* No watch ever fires, so any silent descriptor will do. */
int xs_fileno(struct xs_handle *h)
{
    static int fd = -1;

    if (fd < 0) {
        fd = eventfd(0, EFD_CLOEXEC);
    }
    return fd;
}

char *xs_get_domain_path(struct xs_handle *h, unsigned int domid)
{
    char *path;

    return asprintf(&path, "/local/domain/%u", domid) < 0 ? NULL : path;
}

char **xs_directory(struct xs_handle *h, xs_transaction_t t, const char *path,
                    unsigned int *num)
{
    return fail_null(ENOENT);
}

void *xs_read(struct xs_handle *h, xs_transaction_t t, const char *path,
              unsigned int *len)
{
    return fail_null(ENOENT);
}

char **xs_check_watch(struct xs_handle *h)
{
    return fail_null(EAGAIN);
}

bool xs_write(struct xs_handle *h, xs_transaction_t t, const char *path,
              const void *data, unsigned int len)
{
    return true;
}

bool xs_mkdir(struct xs_handle *h, xs_transaction_t t, const char *path)
{
    return true;
}

bool xs_rm(struct xs_handle *h, xs_transaction_t t, const char *path)
{
    return true;
}

bool xs_set_permissions(struct xs_handle *h, xs_transaction_t t,
                        const char *path, struct xs_permissions *perms,
                        unsigned int num_perms)
{
    return true;
}

bool xs_watch(struct xs_handle *h, const char *path, const char *token)
{
    return true;
}

bool xs_unwatch(struct xs_handle *h, const char *path, const char *token)
{
    return true;
}

xs_transaction_t xs_transaction_start(struct xs_handle *h)
{
    return 1;
}

bool xs_transaction_end(struct xs_handle *h, xs_transaction_t t, bool abort)
{
    return true;
}
