#!/bin/sh
# usage: kill-after-rows.sh ROWS FILE COMMAND...
# Starts COMMAND and kills it once FILE has ROWS lines. Fails if it had already finished.
rows=$1 file=$2
shift 2
"$@" &
process=$!
until [ -f "$file" ] && [ "$(wc -l < "$file")" -ge "$rows" ]; do
    kill -0 "$process" || exit 1
    sleep 0.01
done
kill -KILL "$process"
wait "$process"
[ $? -eq 137 ]
