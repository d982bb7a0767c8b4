/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Attaching to the domain, and libxenctrl. */
#include "standin.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <xentoolcore.h>

struct domain *domain;

static int note_program_base(struct dl_phdr_info *object, size_t size,
                             void *unused)
{
    domain->qemu_base = object->dlpi_addr;
    return 1; /* The program comes first. */
}

void *standin_open(void)
{
    const char *number = getenv(DOMAIN_FD_VARIABLE);
    struct stat file;
    void *mapping;
    int domain_fd;

    if (domain) {
        return domain;
    }
    domain_fd = number ? (int)strtol(number, NULL, 10) : -1;
    if (fstat(domain_fd, &file)) {
        fprintf(stderr, "stand-in: " DOMAIN_FD_VARIABLE " names no open file; "
                        "start QEMU through dmio-bench\n");
        return fail_null(EBADF);
    }
    mapping = mmap(NULL, file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED,
                   domain_fd, 0);
    if (mapping == MAP_FAILED) {
        perror("stand-in: cannot map the domain");
        return NULL;
    }
    domain = mapping;
    domain->qemu_pid = getpid();
    domain->run_probe = (uintptr_t)standin_run_probe;
    dl_iterate_phdr(note_program_base, NULL);
    return domain;
}

int xentoolcore_restrict_all(domid_t domid)
{
    return 0;
}

xc_interface *xc_interface_open(xentoollog_logger *logger,
                                xentoollog_logger *dombuild_logger,
                                unsigned open_flags)
{
    return standin_open();
}

int xc_interface_close(xc_interface *xch)
{
    return 0;
}

int xc_domain_populate_physmap_exact(xc_interface *xch, uint32_t domid,
                                     unsigned long nr_extents,
                                     unsigned int extent_order,
                                     unsigned int mem_flags,
                                     xen_pfn_t *extent_start)
{
    hypercall();
    for (unsigned long i = 0; i < nr_extents; i++) {
        int64_t frame = domain_new_frame(domain);

        if (extent_order || extent_start[i] >= domain->gfns) {
            return fail(EINVAL);
        }
        if (frame == NO_FRAME) {
            return fail(ENOMEM);
        }
        domain->p2m[extent_start[i]] = P2M_FRAME(frame);
    }
    return 0;
}

int xc_domain_maximum_gpfn(xc_interface *xch, uint32_t domid, xen_pfn_t *gpfns)
{
    /* An HVM guest's special pages lie just under 4 GiB. */
    *gpfns = domain->high_ram_end - 1;
    return hypercall();
}

int xc_domain_nr_gpfns(xc_interface *xch, uint32_t domid, xen_pfn_t *gpfns)
{
    *gpfns = domain->high_ram_end;
    return hypercall();
}

int xc_domain_shutdown(xc_interface *xch, uint32_t domid, int reason)
{
    domain->counters[reason == SHUTDOWN_reboot ? COUNT_REBOOTS
                                               : COUNT_SHUTDOWNS]++;
    return hypercall();
}

int xc_get_hvm_param(xc_interface *handle, uint32_t dom, int param,
                     unsigned long *value)
{
    *value = 0;
    return hypercall();
}

int xc_set_hvm_param(xc_interface *handle, uint32_t dom, int param,
                     unsigned long value)
{
    return hypercall();
}
