# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Bash completion for dmio-bench. Options and workloads come from the program.

_dmio_bench() {
    local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]}
    local commands='compare list run profile replay chart boot'
    local words='' first=2 operands=0 qemus i

    if ((COMP_CWORD == 1)) || [[ " $commands " != *" $command "* ]]; then
        command=compare first=1
    fi
    for ((i = first; i < COMP_CWORD; i++)); do
        case ${COMP_WORDS[i]} in
        -[nABM] | --runs | --machine | --machine-[ab]) i=$((i + 1)) ;;
        =) i=$((i + 1)) ;; # Bash splits words here.
        -*) ;;
        *) operands=$((operands + 1)) ;;
        esac
    done
    case $command in
    list) qemus=0 ;;
    run) qemus=1 ;;
    compare | profile) qemus=2 ;;
    *) qemus=$COMP_CWORD ;;
    esac

    if [[ $previous =~ ^(-[nABM]|--runs|--machine.*)$ ]]; then
        compopt +o default 2>/dev/null
    elif [[ $word == -* ]]; then
        words=$("$program" "$command" --help 2>&1 | grep -oE -e '--[a-z][a-z-]+')
    elif ((COMP_CWORD == 1)); then
        words=$commands
    elif ((operands >= qemus)); then
        words="demo targets all $("$program" list | cut -d' ' -f1)"
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word" | sort -u)
}

complete -o default -F _dmio_bench dmio-bench
