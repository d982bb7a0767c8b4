# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The three stations of tests/xen/between-hypervisors. Each save falls between
# the guest's write to the PCI address latch and its access to the data port.

steps='latch-hold latch-hold latch'

# arrive DEVICE_MODEL [SETTING]...
arrive() {
    model=$1
    shift
    configure own "$model" "cmdline='$steps'" "vga='none'" "$@"
    : >guest.serial
    xl restore -e guest.cfg /out/state
    find_device_model
    press_button
}

# The shared folder cannot take writes straight from a guest's pages.
leave() {
    xl save dmio state
    cp state /out/
}

test_start_with_both_series() {
    run_steps /dm/patched "$steps" "vga='none'"
    expect 'waiting 1'
    leave
}

test_go_on_with_neither() {
    arrive /dm/stock '-global pci-host-bridge.x-config-reg-migration-enabled=on'
    expect 'waiting 2'
    leave
}

test_finish_with_both_series() {
    arrive /dm/patched
    expect finished
}
