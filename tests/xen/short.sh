# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# One boot on the patched QEMU. The guest checks each byte as it goes. The
# checksums, which stock QEMU gives too, show that it made all those checks.

test_string_io_and_dma() {
    run_steps /dm/patched 'strings disk-dma'
    expect finished
    expect_equal checksums "$(grep checksum guest.serial | xargs)" \
        'checksum strings b0480619 checksum disk-dma 1fcc48e2'
}
