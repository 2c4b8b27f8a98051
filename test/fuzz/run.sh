#!/bin/sh
# Runs each fuzz target from its seeds, in a build configured with -DBLOCKCOST_FUZZ=ON. What the
# targets learn, their logs and any input that fails stay in BUILD/fuzz/.
#
# Usage: [TARGETS="labels table"] test/fuzz/run.sh BUILD [libFuzzer options]
set -eu
here=$(dirname "$0")
build=$1
shift
status=0
for name in ${TARGETS:-$(basename -s _fuzz.c "$here"/*_fuzz.c)}; do
    work=$build/fuzz/$name
    mkdir -p "$work"
    if "$build/test/bin/${name}_fuzz" -close_fd_mask=3 -timeout=20 -rss_limit_mb=2048 \
        -artifact_prefix="$work-" "$@" "$work" "$here/seeds/$name" >"$work.log" 2>&1; then
        echo "$name: $(tail -n 1 "$work.log")"
    else
        tail -n 60 "$work.log"
        status=1
    fi
done
exit $status
