/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The shapes of request that Xen sends. */
#include "dmio/ioreq.h"

/* Only some vendors' Xen has it.  It is the device model's to judge. */
#define TYPE_VMWARE_PORT 3

enum dmio_flaw dmio_ioreq_flaw(const struct ioreq *req)
{
    bool counted = req->data_is_ptr;
    uint32_t max_size = 4;

    switch (req->type) {
    case IOREQ_TYPE_COPY:
        counted = true;
        max_size = 8;
        break;
    case IOREQ_TYPE_PCI_CONFIG:
        counted = true;
        break;
    case IOREQ_TYPE_PIO:
        break;
    case IOREQ_TYPE_TIMEOFFSET:
    case IOREQ_TYPE_INVALIDATE:
    case TYPE_VMWARE_PORT:
        return DMIO_FLAW_NONE;
    default:
        return DMIO_FLAW_TYPE;
    }
    if (req->size - 1 >= max_size || (req->size & (req->size - 1))) {
        return DMIO_FLAW_SIZE;
    }
    if (counted && req->count - 1 >= DMIO_MAX_COUNT) {
        return DMIO_FLAW_COUNT;
    }
    return DMIO_FLAW_NONE;
}
