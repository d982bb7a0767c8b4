# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Shared by the scripts in tools/. Messages go to stderr; stdout is for results.

set -euo pipefail
shopt -s inherit_errexit

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/dmio
jobs=${JOBS:-$(nproc)}
export root cache jobs
# shellcheck disable=SC2034 # for the scripts that include this
dmio_package_groups=(base bench record report)

say() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
    say "$@"
    exit 1
}

# Prints the comment that opens the calling script, and exits.
usage() {
    sed -n '3,/^$/s/^# \?//p' "$0" >&2
    exit 2
}

# lock FILE: holds FILE until this shell and all its children have ended.
lock() {
    local fd
    mkdir -p "${1%/*}"
    exec {fd}>>"$1"
    if ! flock -n "$fd"; then
        say "waiting for another job that holds $1"
        flock "$fd"
    fi
}

# logged LOG COMMAND...: runs COMMAND quietly, and shows LOG's end if it fails.
logged() {
    local log=$1
    shift
    if ! "$@" >"$log" 2>&1; then
        tail -n 40 "$log" >&2
        die "$1 failed; the whole output is in $log"
    fi
}

# A short digest of stdin, to name things in the cache.
digest() {
    sha256sum | cut -c1-12
}

# The Debian mirror of this machine's apt, unless DMIO_DEBIAN_MIRROR names one.
# shellcheck disable=SC2016 # $(REPO_URI) is apt's syntax
debian_mirror() {
    local codename targets=(apt-get indextargets --format '$(REPO_URI)')
    codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    {
        echo "${DMIO_DEBIAN_MIRROR-}"
        "${targets[@]}" 'Origin: Debian' 'Label: Debian'
        # Before the first apt-get update, apt knows no origins.
        "${targets[@]}" --no-release-info "Release: $codename" 'Component: main'
    } | awk 'NF && !found++ { print } END { exit !found }' ||
        die "apt knows no Debian mirror here; set DMIO_DEBIAN_MIRROR to one"
}
