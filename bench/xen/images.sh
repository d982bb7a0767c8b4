# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# The cache of the bed's images, and the images of dom0 and the stubdomain. All
# are made from Debian's packages. Each make_NAME fills the current folder, and
# is called through `cached NAME`.

bed=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")" && pwd)
# shellcheck source=tools/xen-lib.sh
. "$bed/../../tools/xen-lib.sh"

unused_image_days=7
dom0_modules=(virtio_ring virtio virtio_pci_legacy_dev virtio_pci_modern_dev
    virtio_pci virtio_console virtio_blk netfs fscache 9pnet 9pnet_virtio 9p
    loop tun xen-privcmd xenfs xen-evtchn xen-gntdev xen-blkback xen-netback)
stubdom_modules=(xen-privcmd xen-evtchn xen-gntdev xen-gntalloc xen-blkfront)
compile=(gcc -std=gnu11 -O2 -Wall -Wextra -Werror -D_GNU_SOURCE)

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
    if declare -F "sources_of_$1" >/dev/null; then
        "sources_of_$1"
    fi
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

# add_roms ROOT: the files that QEMU loads for xl's devices.
add_roms() {
    mkdir -p "$1"/usr/share/{qemu/keymaps,seabios}
    cp /usr/share/seabios/bios*.bin "$1/usr/share/seabios/"
    cp /usr/share/seabios/vgabios-{stdvga,cirrus}.bin \
        /usr/share/qemu/{kvmvapic,linuxboot*,multiboot*}.bin \
        /usr/lib/ipxe/qemu/efi-{e1000,rtl8139,virtio}.rom "$1/usr/share/qemu/"
    cp /usr/share/qemu/keymaps/en-us "$1/usr/share/qemu/keymaps/"
}

# add_device_model ROOT FILE DEST: without debug information, which would only
# take time to copy.
add_device_model() {
    add_path "$@"
    [[ $(head -c 4 "$2") != $'\177ELF' ]] || strip --strip-debug "$1/$3"
    # QEMU loads it on demand, when it cancels a thread.
    add_path "$1" "$(gcc -print-file-name=libgcc_s.so.1)" /lib/libgcc_s.so.1
}

sources_of_kernel() {
    echo "${dom0_modules[*]} ${stubdom_modules[*]}"
}

make_kernel() {
    local package name module offset
    package=$(unpacked bookworm linux-image-amd64)
    name=$(grep -om1 'linux-image-[0-9][^ ]*' "$package"/usr/share/bug/*/presubj)
    package=$(unpacked bookworm "$name")
    cp "$package"/boot/vmlinuz-* vmlinuz
    for module in "${dom0_modules[@]}" "${stubdom_modules[@]}"; do
        cp "$(find "$package/lib/modules" -name "$module.ko")" .
    done
    # Xen would take seconds to unpack dom0's kernel under emulation.
    offset=$(LC_ALL=C grep -aobm1 $'\xfd7zXZ' vmlinuz | LC_ALL=C sed -n '1s/:.*//p')
    dd if=vmlinuz iflag=skip_bytes skip="$offset" bs=1M of=payload status=none
    xz -dc --single-stream payload >vmlinux
    rm payload
}

sources_of_helpers() {
    cat "$bed"/helpers/* "$bed"/guest/{pattern,second-server}.h \
        "$root/include/dmio/answers.h"
}

make_helpers() {
    local name
    for name in mend-interrupts count-replies slow-clock slow-reconnect; do
        "${compile[@]}" -shared -fPIC -o $name.so "$bed/helpers/$name.c"
    done
    "${compile[@]}" -o start-in-stubdom "$bed/helpers/start-in-stubdom.c" \
        -lxenstore
    "${compile[@]}" -o read-config "$bed/helpers/read-config.c" \
        -lxlutil -lxenlight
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
    for name in xl xenstored xen-init-dom0 xenconsoled libxl-save-helper \
        vchan-socket-proxy; do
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

# add_xenstore_clients ROOT
add_xenstore_clients() {
    local package name
    package=$(unpacked bookworm xenstore-utils)
    add_path "$1" "$package/usr/bin/xenstore-read" /bin/xenstore-read
    for name in write watch; do
        ln -s xenstore-read "$1/bin/xenstore-$name"
    done
}

sources_of_dom0() {
    declare -f add_toolstack preload add_roms add_xenstore_clients
    cat "$bed"/dom0/{init,block,vif-bridge}
    image_sources kernel
    image_sources helpers
}

# preload LIBRARY WRAPPER: for one program of the toolstack.
preload() {
    cp "$1" tree/toolstack/
    sed -i "s,--library-path,--preload /toolstack/${1##*/} &," "$2"
}

make_dom0() {
    local helpers
    helpers=$(cached helpers)
    add_busybox tree "${dom0_modules[@]}"
    add_toolstack tree "$1"
    preload "$helpers/slow-clock.so" "tree/usr/lib/xen-$1/bin/xl"
    preload "$helpers/slow-reconnect.so" \
        "tree/usr/lib/xen-$1/bin/vchan-socket-proxy"
    add_xenstore_clients tree
    add_roms tree
    add_path tree "$helpers/await" /bin/await
    add_path tree "$helpers/count-replies.so" /bed/count-replies.so
    add_path tree "$helpers/second-server" /bin/second-server
    mkdir -p tree/{out,job,usr/bin,etc/xen/scripts,run/xen,run/xenstored} \
        tree/var/{lib/xen,lib/xenstored,lock,log/xen}
    ln -s /run tree/var/run
    ln -s /bin/vchan-socket-proxy tree/usr/bin/
    cp "$bed/dom0/init" tree/
    cp "$bed"/dom0/{block,vif-bridge} tree/etc/xen/scripts/
    echo 'autoballoon="off"' >tree/etc/xen/xl.conf
    printf '%s\n' root:x:0:0::/:/bin/sh \
        xen-qemuuser-range-base:x:131072:131072::/:/bin/false >tree/etc/passwd
    archive tree >dom0.cpio
    rm -rf tree
}

sources_of_stubdom() {
    declare -f add_roms add_xenstore_clients
    cat "$bed"/stubdom/*
    image_sources kernel
    image_sources helpers
}

# Makes what dom0 needs for any stubdomain. add_stubdom adds the device model.
make_stubdom() {
    local helpers kernel tools backends=/usr/libexec/xen-qemu-system-i386
    helpers=$(cached helpers)
    kernel=$(cached kernel)
    tools=$(unpacked bookworm xen-utils-4.17)/usr/lib/xen-4.17/bin
    add_busybox tree "${stubdom_modules[@]}"
    add_xenstore_clients tree
    add_roms tree
    add_path tree "$tools/vchan-socket-proxy" /bin/vchan-socket-proxy
    add_path tree "$helpers/start-in-stubdom" /bin/start-in-stubdom
    add_path tree "$helpers/count-replies.so" /lib/count-replies.so
    cp "$bed/stubdom/init" tree/
    # libxl has a QEMU in dom0 serve the stubdomain's consoles.
    add_path dom0 "$(unpacked bookworm qemu-system-xen)$backends" $backends
    install -D "$kernel/vmlinux" dom0/stubdom/vmlinux
    strip dom0/stubdom/vmlinux
}

# add_stubdom ROOT FILE NAME: /dm/NAME becomes a folder, with the initramfs of a
# stubdomain that runs the device model FILE.
add_stubdom() {
    local image tree=$1/dm/$3/tree
    image=$(cached stubdom)
    cp -rT "$image/dom0" "$1"
    mkdir -p "$1/dm/$3"
    cp -rT "$image/tree" "$tree"
    add_device_model "$tree" "$2" /bin/qemu
    cp "$bed/dom0/usage.sh" "$tree/"
    "$2" --version >"$1/dm/$3/version"
    archive "$tree" >"$1/dm/$3/initramfs"
    rm -rf "$tree"
}
