/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "drivers.h"

#include <linux/qemu_fw_cfg.h>

#define FW_CFG_DMA_PORT 0x514

void fw_cfg_select(Guest *guest, uint16_t key)
{
    guest_out(guest, FW_CFG_SELECTOR, 2, key);
}

static void read_bytes(Guest *guest, void *data, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        ((uint8_t *)data)[i] = guest_in(guest, FW_CFG_DATA, 1);
    }
}

uint16_t fw_cfg_find(Guest *guest, const char *name)
{
    uint32_t files;

    fw_cfg_select(guest, FW_CFG_FILE_DIR);
    read_bytes(guest, &files, sizeof(files));
    for (files = GUINT32_FROM_BE(files); files && files <= UINT16_MAX;
         files--) {
        struct fw_cfg_file file;

        read_bytes(guest, &file, sizeof(file));
        if (!strncmp(file.name, name, sizeof(file.name))) {
            return GUINT16_FROM_BE(file.select);
        }
    }
    guest_fail(guest, "has no fw_cfg file %s", name);
    return FW_CFG_INVALID;
}

bool fw_cfg_has_dma(Guest *guest)
{
    fw_cfg_select(guest, FW_CFG_ID);
    return guest_in(guest, FW_CFG_DATA, 1) & FW_CFG_VERSION_DMA;
}

void fw_cfg_dma_read(Guest *guest, uint16_t key, uint64_t buffer, uint32_t size,
                     uint64_t scratch)
{
    uint32_t control =
        (uint32_t)key << 16 | FW_CFG_DMA_CTL_SELECT | FW_CFG_DMA_CTL_READ;
    struct fw_cfg_dma_access access = { GUINT32_TO_BE(control),
                                        GUINT32_TO_BE(size),
                                        GUINT64_TO_BE(buffer) };

    guest_write(guest, scratch, &access, sizeof(access));
    guest_out(guest, FW_CFG_DMA_PORT, 4, GUINT32_TO_BE(scratch >> 32));
    guest_out(guest, FW_CFG_DMA_PORT + 4, 4, GUINT32_TO_BE(scratch));
    guest_read(guest, scratch, &access, sizeof(access));
    if (access.control) {
        guest_fail(guest, "did not complete a fw_cfg DMA read");
    }
}
