# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Real firmware and boot loaders, with both series.

# boots GUEST
boots() {
    start "$1" /dm/patched
    expect_boot "$1"
}

test_linux() {
    boots linux
}

test_grub_from_disk() {
    boots grub-disk
}

test_grub_from_cdrom() {
    boots grub-cdrom
}

test_ovmf() {
    boots ovmf
}
