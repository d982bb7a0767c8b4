# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# shellcheck disable=SC2154 # the scripts in dom0 share their variables
# The PCI address latch. Every case must pass on a stock hypervisor too.
# $xen says which kind this is.

# Less to save and restore.
no_vga="vga='none'"
# QEMU's machine xenfv leaves the latch out of saved state, on any hypervisor.
saved_latch='-global pci-host-bridge.x-config-reg-migration-enabled=on'

test_accesses_of_every_width() {
    for kind in stock patched; do
        run_steps /dm/$kind 'latch latch-flood reset'
        expect 'waiting 1'
        eventually shuts_down_for r
        stop
    done
}

test_round_trips() {
    run_steps /dm/stock 'wait latch-flood'
    expect 'waiting 1'
    before=$(round_trips /dm/stock)
    press_button
    expect finished
    trips=$(($(round_trips /dm/stock) - before))
    # The flood has 2,400 accesses. Printing takes some trips too.
    case $xen in
    stock) [ $trips -ge 2400 ] ;;
    *) [ $trips -gt 0 ] && [ $trips -lt 120 ] ;;
    esac || fail "$trips round trips on $xen Xen"
}

test_two_vcpus() {
    run_steps /dm/patched latch-vcpus vcpus=2
    expect finished
}

# with_second_server buffered|plain
with_second_server() {
    configure own /dm/stock "cmdline='latch-servers'"
    create
    : >server.log
    second-server "$(xl domid dmio)" "$1" >server.log &
    await server.log $! 60 serving
    xl unpause dmio
    expect 'waiting 1'
    wait $!
    press_button
    expect finished
}

test_second_server_with_a_ring() {
    with_second_server buffered
}

test_second_server_without_a_ring() {
    with_second_server plain
}

test_save_and_migration_before_the_data_access() {
    run_steps /dm/stock 'latch-hold latch-hold latch' "$no_vga" "$saved_latch"
    expect 'waiting 1'
    save_and_restore /dm/patched
    press_button
    expect 'waiting 2'
    migrate /dm/stock
    press_button
    expect finished
}

# A stopped QEMU stands for one that is slow to look at its ring.
test_suspend_waits_for_the_write() {
    run_steps /dm/stock latch-suspend "$no_vga" "$saved_latch"
    expect 'waiting 1'
    sleep 1
    kill -STOP "$model_pid"
    press_button
    sleep 2
    state=$(shutdown_state)
    kill -CONT "$model_pid"
    expect_equal 'the state before QEMU has the write' "$state" ''
    eventually shuts_down_for s
    save_and_restore /dm/stock
    expect finished
}
