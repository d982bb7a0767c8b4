# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash

_dmio_apply() {
    local program=$1 word=$2 previous=$3 choices=(-d)
    if [[ $previous == --series ]]; then
        choices=(-W "$("$program" --help 2>/dev/null | sed -n 's/^Series: //p')")
    elif [[ $word == -* ]]; then
        choices=(-W '--check --revert --export --series --help')
    else
        compopt -o filenames 2>/dev/null
    fi
    mapfile -t COMPREPLY < <(compgen "${choices[@]}" -- "$word")
}

complete -F _dmio_apply dmio-apply
