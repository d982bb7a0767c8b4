/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An IDE channel's registers, as offsets from its data port. */
#ifndef DMIO_GUEST_IDE_REGISTERS_H
#define DMIO_GUEST_IDE_REGISTERS_H

enum task_file {
    FEATURES = 1,
    SECTOR_COUNT,
    LBA_LOW,
    LBA_MID,
    LBA_HIGH,
    DEVICE,
    COMMAND,
    STATUS = COMMAND,
    CONTROL = 0x206,
    ALTERNATE_STATUS = CONTROL,
};

#endif
