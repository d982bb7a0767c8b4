/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Merges the dirty marks that devices make element by element, each of which is
 * a hypercall during migration.  The pages marked in the end are the same.
 */
#include "qemu/osdep.h"

#include "internal.h"

static __thread unsigned depth;

/* Only the main thread ever defers. */
static struct {
    MemoryRegion *mr;
    hwaddr first;
    hwaddr last;
} pending;

void xen_dmio_dirty_begin(void)
{
    depth++;
}

void xen_dmio_dirty_flush(void)
{
    unsigned saved = depth;

    if (saved && pending.mr) {
        depth = 0;
        memory_region_set_dirty(pending.mr, pending.first,
                                pending.last - pending.first + 1);
        pending.mr = NULL;
        depth = saved;
    }
}

void xen_dmio_dirty_end(void)
{
    if (depth == 1) {
        xen_dmio_dirty_flush();
    }
    depth--;
}

static bool page_lies_between(hwaddr below, hwaddr above)
{
    return (below >> DMIO_PAGE_SHIFT) + 1 < above >> DMIO_PAGE_SHIFT;
}

bool xen_dmio_defer_dirty(MemoryRegion *mr, hwaddr addr, hwaddr size)
{
    hwaddr last = addr + size - 1;

    if (!depth || !size) {
        return false;
    }
    if (mr != pending.mr || page_lies_between(pending.last, addr) ||
        page_lies_between(last, pending.first)) {
        xen_dmio_dirty_flush();
        pending.mr = mr;
        pending.first = addr;
        pending.last = last;
    } else {
        pending.first = MIN(pending.first, addr);
        pending.last = MAX(pending.last, last);
    }
    return true;
}
