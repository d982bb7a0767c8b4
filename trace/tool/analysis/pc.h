/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is where on a Xen HVM guest's PC. */
#ifndef TRACE_PC_H
#define TRACE_PC_H

#include <stdbool.h>
#include <stdint.h>

#define PORT_FW_CFG_SELECTOR 0x510
#define PORT_FW_CFG_DATA 0x511

/* What an address is for, where that bears on a loop's kind or remedy. */
enum role {
    ROLE_NONE,
    ROLE_PCI_LATCH,
    ROLE_FW_CFG_DATA,
    ROLE_DISK_DATA,
    ROLE_CONSOLE_DATA,
    ROLE_MEMORY, /* not registers: its addresses are all alike */
};

struct pc_range {
    uint32_t first, last;
    const char *family;
    const char *name;
    const char *write_name; /* if writes reach another register */
    enum role role;
};

/* Each returns NULL for what is not well known. */
const struct pc_range *pc_find_range(uint8_t type, uint64_t addr);
const char *pc_pci_function(uint32_t sbdf);
const char *pc_fw_cfg_item(uint16_t key);

#endif
