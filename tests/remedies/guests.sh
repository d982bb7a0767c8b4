# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# The smallest guests that show each cause. Each make_NAME fills the current
# folder. A guest has ended when it prints what its file "last-words" holds.
# GRUB prints that to port 0x500, which works without a serial port too.

# shellcheck source=bench/xen/guest-images.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../bench/xen/guest-images.sh"

last_words=$'outb 0x500 0x40\noutb 0x500 0x40\nhalt'

# GRUB drops its disk cache when it opens a file 2 s after closing one. With only
# one file, what it reads does not depend on the machine's speed.
one_file() {
    mkdir tree
    head -c "$1" /dev/zero >tree/file
}

# It reads 512 KiB by PIO, and has a VGA card.
make_disk() {
    one_file 512K
    printf '%s\n' 'crc /file' "$last_words" | grub_disk hashsum gcry_crc iorw halt
    echo "vga='stdvga'" >settings
}

# It has no VGA card, to which GRUB would print once the serial port is gone.
make_serial() {
    mkdir tree
    seq 1000 1100 >tree/text
    printf '%s\n' 'serial' 'terminal_output serial' 'cat /text' "$last_words" |
        grub_disk cat serial terminal iorw halt
}

make_cdrom() {
    one_file 1M
    printf '%s\n' 'crc /file' "$last_words" |
        grub_image i386-pc-eltorito / biosdisk iso9660 hashsum gcry_crc iorw halt \
            >tree/grub.img
    bios_cdrom grub.img
}

make_ahci() {
    one_file 1K
    grub_disk iorw halt <<<"$last_words"
    echo "hdtype='ahci'" >settings
}

# It moves video memory as generic OVMF does, but draws only 1,000 pixels.
make_video() {
    one_file 1K
    {
        echo 'setpci -d 1234:1111 BASE_ADDRESS_0=0xe1000000'
        printf 'write_dword 0x%x 0\n' $(seq $((0xe1000000)) 4 $((0xe1000000 + 3999)))
        echo "$last_words"
    } | grub_disk setpci memrw iorw halt
    printf '%s\n' "vga='stdvga'" '-global VGA.romfile=' >settings
}

# OVMF reads the NIC's whole ROM, for which a smaller one stands in.
make_nic() {
    make_guest_ovmf
    cp /usr/share/seabios/vgabios-stdvga.bin efi-rtl8139.rom
    printf '%s\n' "vif=['']" "device_model_args=['-L','/guests/nic']" >settings
    echo 'BdsDxe: starting' >last-words
}

# The bed's own guest does nothing here, but brings a module of 2 MiB.
make_direct() {
    cp "$(cached guest_own)/kernel" .
    head -c 2M /dev/zero >module
    # QEMU 7.2 asks for the ROM that needs DMA, although it has no DMA on Xen.
    mkdir 7.2
    cp /usr/share/qemu/multiboot.bin 7.2/multiboot_dma.bin
    echo "kernel='/guests/direct/kernel'; ramdisk='/guests/direct/module'" >settings
    echo finished >last-words
}

# Its early messages go to the serial port, although it boots quietly.
make_kernel_guest() {
    cp "$(cached guest_linux)"/{vmlinuz,initrd} .
    mkdir tree
    printf '%s\n' '#!/bin/sh' 'mount -t devtmpfs dev /dev' 'echo @@ >/dev/ttyS0' \
        'exec sleep 999' >tree/init
    chmod +x tree/init
    archive tree >>initrd
    echo "cmdline='console=ttyS0 earlyprintk=serial quiet mitigations=off'" >settings
}

# make_remedy_guest FOLDER NAME
make_remedy_guest() (
    mkdir -p "$1/$2"
    cd "$1/$2" || exit
    : >settings
    echo @@ >last-words
    "make_${2/kernel/kernel_guest}"
    rm -rf tree
)
