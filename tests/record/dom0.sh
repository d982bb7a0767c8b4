# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# dom0's part of record-boot. Arguments: GUEST [SETTING]...

guest=$1
shift
configure "$guest" /dm/patched '-machine dmio-trace=on' "$@"
: >guest.serial
: >record.log

# The shared folder is slow, so the trace moves there afterwards.
dmio-trace record -o trace -- xl -f create -q -p -e guest.cfg 2>>record.log &
recorder=$!
await record.log $recorder 600 'following process' || fail "$(cat record.log)"
find_device_model
# Setting up raises a few events that are no requests.
before=$(round_trips /dm/patched)
xl unpause dmio
expect_boot "$guest"
xl pause dmio
echo $(($(round_trips /dm/patched) - before)) >/out/round-trips

kill -INT $recorder
wait $recorder || fail "$(cat record.log)"
stop
cp -r trace /out/
