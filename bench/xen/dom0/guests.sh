# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Functions for scripts in dom0. They handle one guest at a time, named "dmio",
# whose files are in the current folder.

guests=${DMIO_GUESTS:-/guests}
patience=900
linux_options='console=ttyS0 quiet mitigations=off'
# shellcheck source=bench/xen/dom0/usage.sh
. "${DMIO_SCRIPTS:-/bed}/usage.sh"
# Each device model inherits this through xl, and so counts its round trips.
export LD_PRELOAD="${DMIO_HELPERS:-/bed}/count-replies.so"

fail() {
    echo "$*" >&2
    exit 1
}

# Prints the settings of guest $1, and sets $arguments for its device model.
guest_settings() {
    folder=$guests/$1
    if [ -f "$folder/xl.cfg" ]; then
        cat "$folder/xl.cfg"
        return
    fi
    echo "type='hvm'; memory=256"
    case $1 in
    # xl's own choice of VGA card and network card, with VNC and a tablet.
    debian-*) echo "memory=768; vif=['']; usb=1; usbdevice='tablet'" ;;
    *) echo "vga='none'; vnc=0" ;;
    esac
    case $1 in
    own)
        cat "$folder/pattern" "$folder/pattern" >disk
        echo "memory=48; vga='stdvga'; kernel='$folder/kernel'"
        echo "cmdline='strings speed'"
        echo "disk=['vdev=hda,format=raw,$backend,target=$PWD/disk']"
        # It sets the VGA card up itself, which spares it the card's BIOS.
        arguments="-global VGA.romfile=
            -fw_cfg name=opt/pattern,file=$folder/pattern"
        ;;
    ipxe) echo "vif=['']; boot='n'" ;;
    esac
    if [ -f "$folder/vmlinuz" ]; then
        echo "kernel='$folder/vmlinuz'; ramdisk='$folder/initrd'"
        echo "cmdline='$linux_options'"
    fi
    if [ -f "$folder/disk" ]; then
        echo "disk=['vdev=hda,format=raw,$backend,target=$folder/disk']"
    fi
    if [ -f "$folder/cdrom" ]; then
        echo "disk=['vdev=hdc,devtype=cdrom,$backend,target=$folder/cdrom']"
        echo "boot='d'"
    fi
    if [ -f "$folder/OVMF.fd" ]; then
        echo "bios='ovmf'; bios_path_override='$folder/OVMF.fd'"
    fi
}

# Prints the output of --version for device model $1.
model_version() {
    if [ -d "$1" ]; then
        cat "$1/version"
    else
        "$1" --version
    fi
}

# rom_folders GUEST DEVICE_MODEL: prints QEMU's arguments for its ROMs. Before
# fw_cfg had DMA on Xen, QEMU still asked for the multiboot ROM that needs it.
rom_folders() {
    mkdir -p roms
    if [ "$1" = own ] && model_version "$2" | grep -q 'version 7\.'; then
        cp /usr/share/qemu/multiboot.bin roms/multiboot_dma.bin
        echo "-L $PWD/roms"
    fi
    echo '-L /usr/share/qemu -L /usr/share/seabios -L /usr/lib/ipxe/qemu'
}

# dom0_settings DEVICE_MODEL
dom0_settings() {
    echo 'device_model_stubdomain_override=0'
    echo "device_model_override='$1'"
    # Appending keeps a guest's output whole across a migration.
    echo "serial='chardev:out'"
    arguments="$arguments -chardev file,id=out,path=$PWD/guest.serial,append=on"
}

# stubdom_settings GUEST FOLDER: the files that QEMU reads itself join the
# stubdomain's initramfs, under the paths that they have in dom0.
stubdom_settings() {
    {
        printf '%s\n' "$guests" "$PWD"
        find "$PWD/roms" "$guests/$1" ! -name disk ! -name cdrom ! -name OVMF.fd
    } | cpio -o -H newc 2>/dev/null | cat "$2/initramfs" - >initramfs
    echo 'device_model_stubdomain_override=1; vkb_device=0; vnc=0; vif=[]'
    echo "stubdomain_kernel='/stubdom/vmlinux'; stubdomain_ramdisk='$PWD/initramfs'"
    echo "stubdomain_cmdline='quiet mitigations=off rootfstype=ramfs panic=-1'"
    # The archive and its files are in memory at once, beside the kernel.
    echo "stubdomain_memory=$((96 + 2 * $(stat -c %s initramfs) / 1048576))"
    echo "device_model_override='/usr/libexec/xen-qemu-system-i386'"
    echo "device_model_args_pv=['-L','/usr/share/qemu']"
    echo "serial='file:$PWD/guest.serial'"
}

# configure GUEST DEVICE_MODEL [SETTING]...: writes guest.cfg. A setting is a
# line for xl, or starts with a dash and holds words for the device model.
configure() {
    [ -d "$guests/$1" ] || fail "the guest '$1' is missing; add --guest $1"
    [ -x "$2" ] || fail "the device model $2 is missing"
    configured=$1 arguments='' backend=backendtype=qdisk
    # blkback serves a stubdomain's disks, as in Qubes.
    [ ! -d "$2" ] || backend=backendtype=phy
    {
        guest_settings "$1"
        echo "name='dmio'; on_reboot='preserve'; on_crash='destroy'"
        echo "device_model_version='qemu-xen'"
        arguments="$arguments $(rom_folders "$1" "$2")"
        if [ -d "$2" ]; then
            stubdom_settings "$1" "$2"
        else
            dom0_settings "$2"
        fi
        shift 2
        for setting; do
            case $setting in
            -*) arguments="$arguments $setting" ;;
            *) echo "$setting" ;;
            esac
        done
        # shellcheck disable=SC2086 # split into words
        echo "device_model_args_hvm+=[$(printf "'%s'," $arguments)]"
    } >guest.cfg
}

# Gives the guest ipxe an address and its files, on its card's own interface.
serve_network_boot() {
    interface=vif$domid.0-emu
    ip address add 192.0.2.1/24 dev "$interface"
    ip link set "$interface" up
    printf '%s\n' "interface $interface" 'start 192.0.2.2' 'end 192.0.2.2' \
        'max_leases 1' 'opt subnet 255.255.255.0' "lease_file $PWD/leases" \
        'boot_file http://192.0.2.1/boot.ipxe' >udhcpd.conf
    # The one lease may belong to an earlier guest, which had another MAC address.
    : >leases
    udhcpd -f -a 0 udhcpd.conf 2>/dev/null &
    servers=$!
    httpd -f -p 192.0.2.1 -h "$guests/ipxe/site" &
    servers="$servers $!"
}

# Creates the configured guest, paused.
create() {
    : >guest.serial
    xl -f create -q -p -e "$PWD/guest.cfg"
    find_device_model
    [ "$configured" != ipxe ] || serve_network_boot
}

# start GUEST DEVICE_MODEL [SETTING]...
start() {
    configure "$@"
    create
    xl unpause dmio
}

stop() {
    # shellcheck disable=SC2086 # split into words
    [ -z "${servers-}" ] || kill $servers
    servers=''
    # libxl always waits 2 s for QEMU's back ends, which a slow clock makes 20.
    DMIO_REAL_TIME=1 xl destroy dmio
}

# Sets $model_pid, and $stubdom_id if there is a stubdomain. The process is then
# the QEMU that serves its consoles. Call it again after a restore or migration.
find_device_model() {
    domid=$(xl domid dmio)
    stubdom_id=$(xenstore-read "/local/domain/$domid/image/device-model-domid" \
        2>/dev/null) || true
    model_pid=$(xenstore-read \
        "/local/domain/${stubdom_id:-$domid}/image/device-model-pid") ||
        fail 'the device model is not running'
}

# Prints the end of the guest's output, without what would control a terminal.
last_words() {
    tail -c 1000 guest.serial | tail -n 5 | LC_ALL=C tr -cd ' -~\n'
}

# expect TEXT: waits for it on the guest's serial port.
expect() {
    await guest.serial "$model_pid" "$patience" "$1" FAILED ||
        fail "the guest's last words: $(last_words)"
    ! grep -q FAILED guest.serial || fail "$(last_words)"
}

# Prints the text with which guest $1 shows that it is up.
boot_text() {
    case $1 in
    # The shell's banner. Its prompt follows a countdown of five seconds.
    ovmf*) echo startup.nsh ;;
    memtest) echo 'Moving inversions' ;;
    *) echo finished ;;
    esac
}

# check_boot GUEST: what it has loaded must be what is in its image.
check_boot() {
    [ -f "$guests/$1/checksum" ] || return 0
    expect 'checksum '
    await guest.serial "$model_pid" 60 "checksum $(cat "$guests/$1/checksum")" ||
        fail "guest $1 loaded damaged files: $(last_words)"
}

# expect_boot GUEST: waits until it is up, and checks what it has loaded.
expect_boot() {
    expect "$(boot_text "$1")"
    check_boot "$1"
}

# Prints the device model's figures so far, as process_usage does.
model_usage() {
    if [ -z "$stubdom_id" ]; then
        process_usage "$model_pid"
        return
    fi
    node=/local/domain/$stubdom_id/device-model/$domid/usage
    xenstore-write "$node" '?'
    for _ in $(seq 300); do
        xenstore-read "$node" | grep -vx '?' && return
        sleep 0.1
    done
    fail 'the stubdomain does not answer'
}

# Prints how many synchronous requests the device model has answered.
round_trips() {
    model_usage | cut -d' ' -f1
}
