# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Where Debian keeps each Xen release. Includes lib.sh.

# shellcheck source=tools/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# xen_suite RELEASE: the Debian suite that carries it.
xen_suite() {
    case $1 in
    4.17) echo bookworm ;;
    4.20) echo trixie ;;
    *) die "Xen $1 is not supported; choose 4.17 or 4.20" ;;
    esac
}

# unpacked SUITE PACKAGE: the path of a binary package's files.
unpacked() {
    "$root/tools/debian-source" --binary "$@"
}

# xen_hypervisor RELEASE: Debian's build, less the suffix .gz or .config.
xen_hypervisor() {
    local suite package
    suite=$(xen_suite "$1")
    package=$(unpacked "$suite" "xen-hypervisor-$1-amd64")
    echo "$package/boot/xen-$1-amd64"
}

# xen_builds RELEASE: the folder that tools/build-xen fills.
xen_builds() {
    if [[ $1 == 4.17 ]]; then
        echo "$root/build/xen"
    else
        echo "$root/build/xen/$1"
    fi
}
