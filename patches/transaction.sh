# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Changes a set of files in a tree all together or not at all. Part of `apply`.
#
# The old and the new version of each file first go into a journal inside the
# tree. Creating its `active` file starts the change and removing it ends the
# change, so a journal found with that file is rolled back: by this run after an
# error, or by the next one after SIGKILL. Files are only ever replaced by
# rename, which also leaves alone any hard links to them.

journal_name=.dmio-journal

# list_files DIRECTORY...: the relative names that occur in any of them.
list_files() {
    find "$@" -type f -printf '%P\n' | sort -u
}

# same_file A B: true also if neither exists.
same_file() {
    [[ ! -e $1 && ! -e $2 ]] || cmp -s "$1" "$2"
}

# copy_file FROM_DIRECTORY TO_DIRECTORY NAME: does nothing if there is none.
copy_file() {
    if [[ -e $1/$3 ]]; then
        mkdir -p "$(dirname "$2/$3")" && cp -p "$1/$3" "$2/$3"
    fi
}

# put_version TREE old|new NAME
put_version() {
    local tree=$1 journal=$1/$journal_name name=$3
    if [[ -e $journal/$2/$name ]]; then
        mkdir -p "$(dirname "$tree/$name")" &&
            cp -p "$journal/$2/$name" "$journal/next" &&
            mv -fT "$journal/next" "$tree/$name"
    else
        rm -f "$tree/$name" && remove_empty_parents "$tree" "$name"
    fi
}

remove_empty_parents() {
    local name=$2
    while [[ $name == */* ]]; do
        name=${name%/*}
        [[ ! -e $1/$name ]] || rmdir "$1/$name" 2>/dev/null || break
    done
}

# roll_back TREE: undoes an unfinished change, if there is one. A file that was
# edited since then holds someone's work, and stops it.
roll_back() {
    local tree=$1 journal=$1/$journal_name name names=()
    if [[ -e $journal/active ]]; then
        mapfile -t names < <(list_files "$journal/old" "$journal/new")
    fi
    for name in "${names[@]}"; do
        check_path "$tree" "$name"
        same_file "$journal/old/$name" "$tree/$name" ||
            same_file "$journal/new/$name" "$tree/$name" ||
            die "$name was edited after an interrupted run;" \
                "the originals are in $journal/old"
    done
    for name in "${names[@]}"; do
        if [[ ! -e $tree/$name ]] && [[ ! -e $journal/old/$name ]]; then
            remove_empty_parents "$tree" "$name"
        elif ! same_file "$journal/old/$name" "$tree/$name"; then
            put_version "$tree" old "$name" ||
                die "cannot restore $name; the originals are in $journal/old"
        fi
    done
    rm -f "$journal/active"
    rm -rf "$journal"
}

# write_changes TREE BEFORE AFTER
write_changes() {
    local tree=$1 journal=$1/$journal_name name names=()
    mkdir "$journal" "$journal/old" "$journal/new" || return
    while IFS= read -r name; do
        same_file "$2/$name" "$3/$name" && continue
        if ! same_file "$2/$name" "$tree/$name"; then
            say "$name changed while this was running"
            return 1
        fi
        copy_file "$2" "$journal/old" "$name" || return
        copy_file "$3" "$journal/new" "$name" || return
        names+=("$name")
    done < <(list_files "$2" "$3")

    touch "$journal/active" || return
    for name in "${names[@]}"; do
        put_version "$tree" new "$name" || return
    done
    rm "$journal/active"
}

# commit TREE BEFORE AFTER: makes TREE differ as directory AFTER does from BEFORE.
commit() {
    local status=0
    trap '' INT TERM HUP QUIT PIPE
    write_changes "$@" || status=$?
    roll_back "$1"
    ((status == 0)) || refuse "cannot write to $1"
}
