#!/bin/sh
# Tries the gate on a real project: GNU binutils' BFD, libiberty and zlib, from Debian's
# binutils-source. Leaves the builds and the three comparisons in FOLDER.
#
# Usage: test/bench/report/project.sh BUILD FOLDER
set -eu
PATH=$(realpath "$1")/bin:$PATH
mkdir -p "$2"
cd "$2"
libraries="libiberty zlib bfd"

if [ ! -e work/configured ]; then
    mkdir -p source work
    tar xf /usr/src/binutils/binutils-*.tar.xz -C source --strip-components=1
    (cd work && ../source/configure CC=clang-22 CFLAGS=-O0 --disable-nls --disable-werror \
        --disable-plugins --without-zstd && make configure-libiberty configure-zlib configure-bfd &&
        touch configured) >configure.log 2>&1
fi

# compile NAME COMPILER [FLAGS]: makes what is out of date, and copies the results to NAME.
compile() {
    for library in $libraries; do
        # BFD's last step links libraries that are not built here.
        make -k -j"$(nproc)" -C "work/$library" MAKEINFO=true CC="$2" CFLAGS="-O2 -g ${3-}" ||
            [ "$library" = bfd ]
    done >"$1.log" 2>&1
    rm -rf "$1" && mkdir "$1"
    (cd work && find . -name '*.o' -o -name '*.opt.yaml') | tar c -C work -T - | tar x -C "$1"
}

clean() {
    find work \( -name '*.o' -o -name '*.lo' -o -name '*.opt.yaml' \) -delete
}

# compare NAME BASE HEAD
compare() {
    status=0
    blockcost diff "$2" "$3" >"$1.txt" || status=$?
    echo "$1: status $status. $(tail -n 1 "$1.txt")"
}

remarks="-fpass-plugin=$(blockcost config --plugin) -fsave-optimization-record"
remarks="$remarks -foptimization-record-passes=blockcost"
clean && compile clang-19 clang-19
clean && compile base clang-22 "$remarks"
clean && compile rebuild clang-22 "$remarks"

# A hash that takes a remainder at every step.
file=source/libiberty/hashtab.c
sed -i.original 's/r = r \* 67 + c - 113;/r = (r * 67 + c - 113) % 1000000007;/' $file
compile planted clang-22 "$remarks"
mv $file.original $file

rm -rf clang-22 && cp -r base clang-22 && find clang-22 -name '*.opt.yaml' -delete
compare rebuild base rebuild
compare planted base planted
grep '^slower' planted.txt
compare compilers clang-19 clang-22
