# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The patched QEMU under Debian's Xen. The guest checks each byte as it goes.

two_cards='-netdev hubport,id=a,hubid=0 -device e1000,netdev=a,romfile=
    -netdev hubport,id=b,hubid=0 -device e1000,netdev=b,romfile='

test_same_checksums_as_stock() {
    for kind in stock patched; do
        run_steps /dm/$kind 'strings disk-dma nic-dma balloon' "$two_cards"
        expect finished
        stop
        mv guest.serial $kind.serial
    done
    cmp stock.serial patched.serial
}

test_what_stock_does_not_survive() {
    run_steps /dm/patched faults
    expect finished
}

test_two_vcpus() {
    run_steps /dm/patched two-vcpus vcpus=2
    expect finished
}

test_smallest_cache() {
    run_steps /dm/patched 'disk-dma nic-dma balloon' "$two_cards" \
        '-machine dmio-cache-size=4M'
    expect finished
}

test_polling() {
    run_steps /dm/patched 'strings two-vcpus' vcpus=2 '-machine dmio-poll-us=50'
    expect finished
}

test_save_and_restore_both_ways() {
    run_steps /dm/patched 'video-hold video-hold strings'
    wait=0
    for kind in stock patched; do
        expect "waiting $((wait += 1))"
        save_and_restore /dm/$kind
        press_button
    done
    expect finished
}

test_live_migration_both_ways() {
    run_steps /dm/patched 'churn churn' "vga='none'"
    wait=0
    for kind in stock patched; do
        expect "waiting $((wait += 1))"
        migrate /dm/$kind
        press_button
    done
    expect finished
}
