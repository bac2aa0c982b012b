#!/bin/bash
# source install.sh BUILD DIRECTORY [NAME]: installs cawait and moves it to DIRECTORY/NAME, which
# has a space in it by default. Then sets up the shell as a user would, and enters DIRECTORY/work.
rm -rf "$2"
mkdir -p "$2/work"
DESTDIR="$2/staged" cmake --install "$1" --prefix /original >/dev/null
prefix=$2/${3:-moved prefix}
mv "$2/staged/original" "$prefix"
export PATH=$prefix/bin:$PATH PKG_CONFIG_PATH=$prefix/lib/pkgconfig
cd "$2/work" || exit
