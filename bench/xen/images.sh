# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Makes the bed's images from Debian's packages. Each make_NAME fills the
# current folder, and is called through `cached NAME`.

bed=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")" && pwd)
# shellcheck source=tools/xen-lib.sh
. "$bed/../../tools/xen-lib.sh"

all_guests=(own linux grub-disk grub-cdrom ovmf)
unused_image_days=7
dom0_modules=(virtio_ring virtio virtio_pci_legacy_dev virtio_pci_modern_dev
    virtio_pci virtio_console netfs fscache 9pnet 9pnet_virtio 9p xen-privcmd
    xenfs xen-evtchn xen-gntdev)
compile=(gcc -std=gnu11 -O2 -Wall -Wextra -Werror -D_GNU_SOURCE)

check_guests() {
    local guest
    for guest; do
        [[ $guest != *' '* && " ${all_guests[*]} " == *" $guest "* ]] ||
            die "there is no guest '$guest'; choose from: ${all_guests[*]}"
    done
}

check_device_model() {
    [[ -f $1 && -x $1 ]] || die "the device model $1 is not a program"
}

# check_hypervisor FILE RELEASE: no file stands for Debian's.
check_hypervisor() {
    xen_suite "$2" >/dev/null
    [[ ! $1 || -f $1 ]] || die "the hypervisor $1 does not exist"
}

# image_sources NAME: prints what the image is made from, packages aside.
image_sources() {
    declare -f "make_$1" add_path add_libraries add_busybox archive
    case $1 in
    kernel) echo "${dom0_modules[*]}" ;;
    helpers) cat "$bed"/helpers/* "$bed"/guest/{pattern,second-server}.h ;;
    dom0)
        declare -f add_toolstack
        image_sources kernel
        image_sources helpers
        ;;
    guest_own) cat "$bed"/guest/* && image_sources helpers ;;
    guest_linux) cat "$bed"/linux/* && image_sources kernel ;;
    guest_grub*) declare -f grub_image && image_sources guest_linux ;;
    esac
}

# cached NAME [ARGUMENT]: prints the folder that make_NAME has filled.
cached() (
    image=$cache/bed/$1${2:+-$2}-$(image_sources "$1" | digest)
    if [[ ! -d $image ]]; then
        lock "$cache/bed/$1.lock"
    fi
    if [[ ! -d $image ]]; then
        say "making the bed's image ${1//_/ }"
        find "$cache/bed" -mindepth 1 -maxdepth 1 -type d -name "$1-*" \
            -mtime +$unused_image_days -exec rm -rf {} +
        rm -rf "$image.new"
        mkdir "$image.new"
        cd "$image.new"
        "make_$1" "${@:2}" >&2
        mv -T "$image.new" "$image"
    fi
    touch "$image"
    echo "$image"
)

# archive FOLDER: prints it as an initramfs.
archive() {
    (cd "$1" && find . | LC_ALL=C sort | cpio --quiet -o -H newc -R 0:0)
}

# add_libraries ROOT PROGRAM...: this machine's libraries, at their own paths.
add_libraries() {
    local library
    { ldd "${@:2}" 2>/dev/null || true; } |
        sed -nE 's,^\t(.* => )?(/.*) \(0x.*,\2,p' | sort -u |
        while IFS= read -r library; do
            install -D "$library" "$1/$library"
        done
}

# add_path ROOT SOURCE DEST
add_path() {
    local files
    mkdir -p "$1/${3%/*}"
    cp -rLT --remove-destination "$2" "$1/$3"
    mapfile -d '' files < <(find -L "$(realpath "$2")" -type f \
        \( -perm -u+x -o -name '*.so*' \) -print0)
    add_libraries "$1" "${files[@]}"
}

# add_busybox ROOT MODULE...: a shell, and /modules in their order of loading.
add_busybox() {
    local busybox kernel module number=10
    busybox=$(unpacked bookworm busybox-static)
    kernel=$(cached kernel)
    mkdir -p "$1"/{bin,dev,proc,sys,tmp,modules}
    cp "$busybox/bin/busybox" "$1/bin/"
    "$1/bin/busybox" --list | grep -vx busybox |
        xargs -I{} ln -s busybox "$1/bin/{}"
    for module in "${@:2}"; do
        cp "$kernel/$module.ko" "$1/modules/$((number++))-$module.ko"
    done
}

# add_guest ROOT NAME
add_guest() {
    local image
    image=$(cached "guest_${2//-/_}")
    cp -rT "$image" "$1/guests/$2"
}

make_kernel() {
    local package name module offset
    package=$(unpacked bookworm linux-image-amd64)
    name=$(grep -om1 'linux-image-[0-9][^ ]*' "$package"/usr/share/bug/*/presubj)
    package=$(unpacked bookworm "$name")
    cp "$package"/boot/vmlinuz-* vmlinuz
    for module in "${dom0_modules[@]}"; do
        cp "$(find "$package/lib/modules" -name "$module.ko")" .
    done
    # Xen would take seconds to unpack dom0's kernel under emulation.
    offset=$(LC_ALL=C grep -aobm1 $'\xfd7zXZ' vmlinuz | LC_ALL=C sed -n '1s/:.*//p')
    dd if=vmlinuz iflag=skip_bytes skip="$offset" bs=1M of=payload status=none
    xz -dc --single-stream payload >vmlinux
    rm payload
}

make_helpers() {
    "${compile[@]}" -shared -fPIC -o mend-interrupts.so \
        "$bed/helpers/mend-interrupts.c"
    "${compile[@]}" -static -o await "$bed/helpers/await.c"
    "${compile[@]}" -o pattern "$bed/helpers/pattern.c"
    "${compile[@]}" -o second-server "$bed/helpers/second-server.c" \
        -lxendevicemodel -lxenevtchn -lxenforeignmemory
}

# add_toolstack ROOT RELEASE: Xen's tools get their own loader and libraries in
# /toolstack, so that they need not be of this machine's Debian release.
add_toolstack() {
    local suite name package search='' tools=usr/lib/xen-$2
    local packages=("libxenmisc$2") loader=/lib64/ld-linux-x86-64.so.2
    suite=$(xen_suite "$2")
    if [[ $suite != bookworm ]]; then
        packages+=(libxencall1 libxendevicemodel1 libxenevtchn1 libxenstore4
            libxenforeignmemory1 libxengnttab1 libc6)
        loader=$(unpacked "$suite" libc6)/usr/lib/x86_64-linux-gnu/${loader##*/}
    fi
    for name in "${packages[@]}"; do
        search+=${search:+:}$(unpacked "$suite" "$name")/usr/lib/x86_64-linux-gnu
    done
    package=$(unpacked "$suite" "xen-utils-$2")
    install -D "$package/$tools/boot/hvmloader" "$1/$tools/boot/hvmloader"
    mkdir -p "$1/$tools/bin" "$1/toolstack"
    # libgcc_s is loaded on demand, so no list names it.
    cp "$loader" "$(gcc -print-file-name=libgcc_s.so.1)" "$1/toolstack/"
    for name in xl xenstored xen-init-dom0 xenconsoled libxl-save-helper; do
        cp "$package/$tools/bin/$name" "$1/toolstack/"
        "$loader" --library-path "$search" --list "$package/$tools/bin/$name" |
            sed -nE 's,^\t[^/]* => (/.*) \(0x.*,\1,p' |
            xargs -d '\n' cp -t "$1/toolstack"
        printf '#!/bin/sh\nexec %s --library-path /toolstack %s "$@"\n' \
            "/toolstack/${loader##*/}" "/toolstack/$name" >"$1/$tools/bin/$name"
        chmod +x "$1/$tools/bin/$name"
        ln -s "/$tools/bin/$name" "$1/bin/"
    done
}

make_dom0() {
    local helpers
    helpers=$(cached helpers)
    add_busybox tree "${dom0_modules[@]}"
    add_toolstack tree "$1"
    # QEMU loads it on demand, when it cancels a thread.
    add_path tree "$(gcc -print-file-name=libgcc_s.so.1)" /lib/libgcc_s.so.1
    add_path tree "$helpers/await" /bin/await
    add_path tree "$helpers/second-server" /bin/second-server
    mkdir -p tree/{out,etc/xen,run/xen,var/{lib/xen,lib/xenstored,lock,log/xen}} \
        tree/usr/share/{qemu/keymaps,seabios} tree/run/xenstored
    ln -s /run tree/var/run
    cp /usr/share/seabios/bios*.bin tree/usr/share/seabios/
    cp /usr/share/seabios/vgabios-{stdvga,cirrus}.bin \
        /usr/share/qemu/{kvmvapic,linuxboot*,multiboot*}.bin tree/usr/share/qemu/
    cp /usr/share/qemu/keymaps/en-us tree/usr/share/qemu/keymaps/
    echo 'autoballoon="off"' >tree/etc/xen/xl.conf
    printf '%s\n' root:x:0:0::/:/bin/sh \
        xen-qemuuser-range-base:x:131072:131072::/:/bin/false >tree/etc/passwd
    archive tree >dom0.cpio
    rm -rf tree
}

make_guest_own() {
    local helpers
    helpers=$(cached helpers)
    "${compile[@]}" -m32 -ffreestanding -nostdlib -static -fno-pie -no-pie \
        -fno-stack-protector -fcf-protection=none -mgeneral-regs-only \
        -fno-tree-loop-distribute-patterns --param=min-pagesize=0 \
        -Wl,--build-id=none,--no-warn-rwx-segments -T "$bed/guest/guest.ld" \
        -o kernel "$bed"/guest/*.[cS]
    "$helpers/pattern" >pattern
}

make_guest_linux() {
    local kernel
    kernel=$(cached kernel)
    cp "$kernel/vmlinuz" .
    add_busybox tree
    cp "$bed/linux/init" tree/
    archive tree >initrd
    rm -rf tree
    md5sum <"$(unpacked bookworm busybox-static)/bin/busybox" |
        cut -d" " -f1 >checksum
}

# grub_image FORMAT MODULE...: prints a GRUB that boots Linux from its medium.
grub_image() {
    local programs modules
    programs=$(unpacked bookworm grub-common)
    modules=$(unpacked bookworm grub-pc-bin)/usr/lib/grub/i386-pc
    printf '%s\n' "linux /vmlinuz console=ttyS0 quiet mitigations=off" \
        "initrd /initrd" boot >grub.cfg
    "$programs/usr/bin/grub-mkimage" -d "$modules" -O "$1" -c grub.cfg \
        -p / biosdisk linux boot "${@:2}"
    rm grub.cfg
}

# The disk holds the boot sector, GRUB, and at 1 MiB a partition.
make_guest_grub_disk() {
    local linux modules
    linux=$(cached guest_linux)
    modules=$(unpacked bookworm grub-pc-bin)/usr/lib/grub/i386-pc
    cp "$linux/checksum" .
    {
        head -c 446 "$modules/boot.img"
        printf '\x80\0\0\0\x83\0\0\0\0\x08\0\0\0\x78\0\0'
        head -c 48 /dev/zero
        printf '\x55\xaa'
        grub_image i386-pc -p '(hd0,msdos1)/' part_msdos tar
    } >disk
    truncate -s 1M disk
    tar -C "$linux" -c --format=ustar --owner=0 --group=0 vmlinuz initrd >>disk
    truncate -s 16M disk
}

make_guest_grub_cdrom() {
    local linux
    linux=$(cached guest_linux)
    cp "$linux/checksum" .
    mkdir tree
    cp "$linux"/{vmlinuz,initrd} tree/
    grub_image i386-pc-eltorito iso9660 >tree/grub.img
    xorriso -report_about SORRY -as mkisofs -R -b grub.img -no-emul-boot \
        -boot-load-size 4 -boot-info-table -o cdrom tree
    rm -rf tree
}

make_guest_ovmf() {
    cp "$(unpacked bookworm ovmf)/usr/share/ovmf/OVMF.fd" .
}
