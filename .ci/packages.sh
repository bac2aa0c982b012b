#!/bin/bash
# How ./dev gets Debian packages. Every call of apt-get install has --no-remove.

oldest_llvm=19
llvm=       # the version of clang and libclang to build with
left_out=() # optional packages that cannot be installed

say() { printf 'dev: %s\n' "$*" >&2; }

has_apt() { command -v apt-get >/dev/null; }

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
}

# libcurl's -dev packages exclude each other, and any of them serves.
is_there() {
    is_installed "$1" || { [[ $1 == libcurl4-openssl-dev ]] &&
        { is_installed libcurl4-gnutls-dev || is_installed libcurl4-nss-dev; }; }
}

lists_are_fresh=false
refresh_lists() {
    ! $lists_are_fresh || return 0
    lists_are_fresh=true
    # One unreachable source fails the update, and should not stop what the others can give.
    as_root apt-get update -qq >&2 || true
}

# Whether apt could install these together. If not, `obstacle` says why.
can_install() {
    local plan
    plan=$(LC_ALL=C apt-get install --simulate --no-remove --no-install-recommends "$@" 2>&1) &&
        return
    if [[ $plan == *'remove is disabled'* ]]; then
        obstacle='it conflicts with a package that is installed'
        return 1
    fi
    obstacle='apt cannot provide it'
    ! $lists_are_fresh && refresh_lists && can_install "$@"
}

can_have() { is_there "$1" || { has_apt && can_install "$1"; }; }

# The newest clang that is installed, or else the newest that can be.
choose_llvm() {
    [[ -z $llvm ]] || return 0
    llvm=$oldest_llvm
    has_apt || return 0
    for ((llvm = 40; llvm >= oldest_llvm; llvm--)); do
        if is_installed "clang-$llvm" && can_have "libclang-$llvm-dev"; then return; fi
    done
    refresh_lists
    for llvm in $(apt-cache pkgnames libclang- | sed -n 's/^libclang-\([0-9]*\)-dev$/\1/p' | sort -rn); do
        if ((llvm >= oldest_llvm)) && can_install "clang-$llvm" "libclang-$llvm-dev"; then return; fi
    done
    say "cawait needs clang $oldest_llvm or later, and this system has none that can be installed."
    say "Debian 12 and Ubuntu 24.04 have one; Ubuntu 22.04 is too old. See 'Installing' in docs/building.md."
    exit 1
}

# install_packages NEEDED... [-- OPTIONAL...]
install_packages() {
    if ! has_apt; then
        say "install your system's equivalents of these Debian packages; those after -- are optional: $*"
        return
    fi
    local package missing=() chosen=() is_needed=true
    local -A needed=()
    for package; do
        if [[ $package == -- ]]; then
            is_needed=false
        elif [[ -z ${needed[$package]:-} ]] && ! is_there "$package"; then
            missing+=("$package")
            needed[$package]=$is_needed
        fi
    done
    ((${#missing[@]})) || return 0
    if can_install "${missing[@]}"; then
        chosen=("${missing[@]}")
    else
        for package in "${missing[@]}"; do
            if can_install "${chosen[@]}" "$package"; then
                chosen+=("$package")
            elif ${needed[$package]}; then
                say "this command needs $package, but $obstacle. Nothing was installed or removed."
                exit 1
            else
                say "going on without $package: $obstacle"
                left_out+=("$package")
            fi
        done
    fi
    ((${#chosen[@]})) || return 0
    say "installing ${chosen[*]}"
    refresh_lists
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-remove --no-install-recommends "${chosen[@]}" >&2
}
