/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The headers that tracing needs, and that QEMU has moved between releases. */
#ifndef XEN_DMIO_TRACE_COMPAT_H
#define XEN_DMIO_TRACE_COMPAT_H

#if __has_include("system/address-spaces.h")
#include "system/address-spaces.h"
#include "system/memory.h"
#else
#include "exec/address-spaces.h"
#include "exec/memory.h"
#endif

#if __has_include("hw/core/boards.h")
#include "hw/core/boards.h"
#else
#include "hw/boards.h"
#endif

#if __has_include("hw/pci/pci_device.h")
#include "hw/pci/pci_device.h"
#else
#include "hw/pci/pci.h"
#endif

#include "hw/xen/xen.h"

#endif
