# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# shellcheck disable=SC2154 # the scripts in dom0 share their variables
# Needs Xen 4.20's toolstack: 4.17's passes -chroot, which QEMU 9.0 dropped.

test_dm_restrict() {
    run_steps /dm/patched 'speed disk-dma balloon' dm_restrict=1 "vga='none'"
    expect finished
    process=/proc/$model_pid
    expect_equal 'the user' "$(awk '/^Uid/ { print $2 }' "$process/status")" \
        $((131072 + $(xl domid dmio)))
    [ "$(readlink "$process/root")" != / ] || fail 'it is not in a chroot'
}
