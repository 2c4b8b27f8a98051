#!/bin/sh
# Usage: kinds.sh SOURCE FLAG COMPILER...
# Builds the source without and with FLAG. Every function named fails_* must be slower, and none
# named passes_*.
set -e
source=$1
flag=$2
shift 2
"$@" "$source" -o base.o
"$@" "$source" -o head.o "$flag"
grep -o 'fails_[a-z0-9_]*' "$source" | sort > expected
blockcost diff --top 0 base.o head.o > verdicts || test $? = 1
awk '/^slower: (fails|passes)_/ { print $2 }' verdicts | sort | diff expected -
