#!/usr/bin/env bash
# Checks that the plugin reports every function of a C or C++ file and leaves the output as it was:
# in clang, in llc (assembly and object) and in opt. ONLY_CLANG=1 skips the last two.
#
#     same-output.sh BlockCost.so FILE [CLANG-FLAG...]
#
# The tools come from PATH, and LLC_FLAGS go to llc.
set -euo pipefail

plugin=$1
source=$2
shift 2
read -ra llc_flags <<<"${LLC_FLAGS:-}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
    echo "$source: $1" >&2
    exit 1
}

# The functions that have a remark of this name.
functions() {
    awk -v name="$2" '/^Name:/ { wanted = $2 == name } wanted && /^Function:/ { $1 = ""; print }' "$1"
}

# The AsmPrinter's own remarks say which functions there are.
check_reported() {
    functions "$work/plain.opt.yaml" InstructionCount >"$work/expected"
    for name in FunctionCost FunctionRecord; do
        functions "$work/watched.opt.yaml" "$name" | diff "$work/expected" - >&2 ||
            fail "$1 lacks some $name remarks"
    done
}

# Some debug formats hold the output's name, so both builds write to the same one.
keep_plain() {
    mv "$work/watched" "$work/plain"
    mv "$work/watched.opt.yaml" "$work/plain.opt.yaml"
}

check_same() {
    cmp "$work/plain" "$work/watched" || fail "the plugin changed the output of $1"
    check_reported "$1"
}

compile=(clang -c -w "$source" "$@" -fsave-optimization-record -o "$work/watched")
"${compile[@]}" -foptimization-record-passes=asm-printer
keep_plain
"${compile[@]}" -foptimization-record-passes=blockcost -fpass-plugin="$plugin"
check_same clang

if [[ -z ${ONLY_CLANG:-} ]]; then
    clang -c -w -emit-llvm "$source" "$@" -o "$work/input.bc"
    for type in asm obj; do
        compile=(llc "$work/input.bc" -filetype="$type" "${llc_flags[@]}" -o "$work/watched"
            -pass-remarks-output="$work/watched.opt.yaml")
        "${compile[@]}" -pass-remarks-filter=asm-printer
        keep_plain
        "${compile[@]}" -pass-remarks-filter=blockcost -load "$plugin"
        check_same "llc -filetype=$type"
    done
    opt -load-pass-plugin="$plugin" -passes=blockcost "$work/input.bc" -disable-output \
        -pass-remarks-output="$work/watched.opt.yaml"
    check_reported opt
fi
echo "$source: $(wc -l <"$work/expected") functions reported, output unchanged"
