/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "guest.h"

enum {
    SELECTOR = 0x510,
    DIRECTORY = 0x19
};

/* Big-endian. */
typedef struct File {
    uint32_t size;
    uint16_t key, reserved;
    char name[56];
} File;

static uint16_t find_pattern(void)
{
    uint32_t count;
    File file;

    outw(SELECTOR, DIRECTORY);
    rep_ins(FW_CFG_DATA, &count, forward(sizeof(count), 1));
    for (count = __builtin_bswap32(count); count; count--) {
        rep_ins(FW_CFG_DATA, &file, forward(sizeof(file), 1));
        if (file.name[0] == 'o' &&
            __builtin_bswap32(file.size) == PATTERN_SIZE) {
            return __builtin_bswap16(file.key);
        }
    }
    fail("fw_cfg files in opt/ of the pattern's size", 0, 1);
}

void fw_cfg_select_pattern(void)
{
    static uint16_t key;

    if (!key) {
        key = find_pattern();
    }
    outw(SELECTOR, key);
}
