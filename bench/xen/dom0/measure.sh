# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Arguments: DEVICE_MODEL GUEST... Boots each guest once, with the functions in
# guests.sh, and prints a line of JSON for it.

# Under a name of its own, so that its interrupts can be told from others'.
ln -sf "$1" dmio-measured
shift

for guest; do
    configure "$guest" "$PWD/dmio-measured"
    create
    read -r began _ </proc/uptime
    xl unpause dmio
    expect_boot "$guest"
    read -r ended _ </proc/uptime
    trips=$(round_trips dmio-measured)
    stop
    tr -d '\r' <guest.serial | awk -v guest="$guest" -v trips="$trips" \
        -v began="$began" -v ended="$ended" '
        /^checksum [-a-z0-9 ]*$/ { sums = sums (sums ? " " : "") substr($0, 10) }
        /^ns\/byte [0-9]+$/ { speed = ", \"ns_per_byte\": " $2 }
        END {
            printf "{\"guest\": \"%s\", \"round_trips\": %d, ", guest, trips
            printf "\"seconds\": %.2f%s, ", ended - began, speed
            printf "\"checksums\": \"%s\"}\n", sums
        }'
done
