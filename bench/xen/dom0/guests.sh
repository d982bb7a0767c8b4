# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Functions for scripts in dom0. They handle one guest at a time, named "dmio",
# whose files are in the current folder.

guests=${DMIO_GUESTS:-/guests}
patience=600
linux_options='console=ttyS0 quiet mitigations=off'

fail() {
    echo "$*" >&2
    exit 1
}

# Prints the settings of guest $1, and sets $arguments for its device model.
guest_settings() {
    case $1 in
    own)
        cat "$guests/own/pattern" "$guests/own/pattern" >disk
        echo "memory=48; vga='stdvga'; kernel='$guests/own/kernel'"
        echo "cmdline='strings speed'"
        echo "disk=['vdev=hda,format=raw,backendtype=qdisk,target=$PWD/disk']"
        # It sets the VGA card up itself, which spares it the card's BIOS.
        arguments="-global VGA.romfile=
            -fw_cfg name=opt/pattern,file=$guests/own/pattern"
        ;;
    linux)
        echo "kernel='$guests/linux/vmlinuz'; ramdisk='$guests/linux/initrd'"
        echo "cmdline='$linux_options'"
        ;;
    grub-disk)
        echo "disk=['vdev=hda,format=raw,backendtype=qdisk,target=$guests/$1/disk']"
        ;;
    grub-cdrom)
        echo "disk=['vdev=hdc,devtype=cdrom,backendtype=qdisk,target=$guests/$1/cdrom']"
        echo "boot='d'"
        ;;
    ovmf) echo "bios='ovmf'; bios_path_override='$guests/ovmf/OVMF.fd'" ;;
    *) fail "there is no guest '$1'" ;;
    esac
}

# Before fw_cfg had DMA on Xen, QEMU still asked for the ROM that needs it.
rom_folder() {
    if "$1" --version | grep -q 'version 7\.'; then
        mkdir -p roms
        cp /usr/share/qemu/multiboot.bin roms/multiboot_dma.bin
        echo "-L $PWD/roms"
    fi
    echo "-L /usr/share/qemu -L /usr/share/seabios"
}

# configure GUEST DEVICE_MODEL [SETTING]...: writes guest.cfg. A setting is a
# line for xl, or starts with a dash and holds words for the device model.
configure() {
    [ -d "$guests/$1" ] || fail "the guest '$1' is missing; add --guest $1"
    [ -x "$2" ] || fail "the device model $2 is missing"
    arguments=''
    {
        echo "name='dmio'; type='hvm'; memory=256; vga='none'; vnc=0"
        echo "on_reboot='preserve'; on_crash='destroy'"
        echo "device_model_version='qemu-xen'"
        echo "device_model_override='$2'"
        guest_settings "$1"
        # Appending keeps a guest's output whole across a migration.
        arguments="$arguments $(rom_folder "$2") -serial chardev:out
            -chardev file,id=out,path=$PWD/guest.serial,append=on"
        shift 2
        for setting; do
            case $setting in
            -*) arguments="$arguments $setting" ;;
            *) echo "$setting" ;;
            esac
        done
        # shellcheck disable=SC2086 # split into words
        echo "device_model_args=[$(printf "'%s'," $arguments)]"
    } >guest.cfg
}

# Creates the configured guest, paused.
create() {
    : >guest.serial
    xl -f create -q -p -e guest.cfg
    find_device_model
}

# start GUEST DEVICE_MODEL [SETTING]...
start() {
    configure "$@"
    create
    xl unpause dmio
}

stop() {
    xl destroy dmio
}

# Sets $model_pid. Call it again after a restore or migration.
find_device_model() {
    model_pid=$(ps -A -o pid,args | awk -v id="$(xl domid dmio)" \
        '$3 == "-xen-domid" && $4 == id { print $1 }')
    [ -n "$model_pid" ] || fail 'the device model is not running'
}

# expect TEXT: waits for it on the guest's serial port.
expect() {
    await guest.serial "$model_pid" $patience "$1" FAILED ||
        fail "the guest's last words: $(tail -n 5 guest.serial)"
    ! grep -q FAILED guest.serial || fail "$(tail -n 2 guest.serial)"
}

# expect_boot GUEST: waits until it is up, and checks what Linux has loaded.
expect_boot() {
    if [ "$1" = ovmf ]; then
        # The shell's banner. Its prompt follows a countdown of five seconds.
        expect 'startup.nsh'
        return
    fi
    expect finished
    [ "$1" = own ] || grep -qF "checksum $(cat "$guests/$1/checksum")" guest.serial ||
        fail "the initramfs of guest $1 was damaged: $(cat guest.serial)"
}

# Prints how often Xen has woken the device model $1 for a request: the
# interrupts of its event channels, but for the last, the buffered ring's.
round_trips() {
    awk -v name="evtchn:$(basename "$1" | cut -c1-15)" '$NF == name {
            total += last
            last = 0
            for (i = 2; $i ~ /^[0-9]+$/; i++) last += $i
        }
        END { print total + 0 }' /proc/interrupts
}
