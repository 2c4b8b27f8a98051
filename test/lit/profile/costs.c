// A profile's counts reach the machine code's costs, and a stale one does not.
//
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s program.c
// RUN: clang -O2 %instrument program.c %runtime -o program
// RUN: env BLOCKCOST_PROFILE=random ./program random && env BLOCKCOST_PROFILE=sorted ./program
// DEFINE: %{cost} = clang -O2 -c program.c -fno-caret-diagnostics %use_profile
// DEFINE: %{cmov} = -mllvm -x86-cmov-converter=false
//
// RUN: %{cost}=random -foptimization-record-file=branch.yaml 2>&1 | FileCheck %s -check-prefix=RANDOM
// RUN: %{cost}=random -foptimization-record-file=cmov.yaml %{cmov} 2>&1 \
// RUN:     | FileCheck %s --implicit-check-not=mispredicts
// RUN: %{cost}=sorted 2>&1 | FileCheck %s --implicit-check-not=mispredicts
// CHECK: floor_entry: {{.*}} calls in the profile: 20000
// CHECK: 10.00 trips, profiled
// CHECK: unused: {{.*}} not in the profile; branches assumed predicted
//
// RUN: not blockcost diff cmov.yaml branch.yaml | FileCheck %s --check-prefix=DIFF
// DIFF: slower: floor_entry
// DIFF: mispredictions
//
// The profile changes no code, and fits the same code with debug info or on other lines.
// RUN: clang -O2 -c program.c -o plain.o && %{cost}=random 2> /dev/null && cmp plain.o program.o
// RUN: (echo; cat %s) > program.c && %{cost}=sorted -g 2>&1 | FileCheck %s
//
// llc finds the select with no line to go by.
// RUN: clang -O2 -c -emit-llvm program.c
// RUN: llc -load %plugin -pass-remarks-analysis=blockcost -blockcost-profile=random program.bc 2>&1 \
// RUN:     | FileCheck %s --check-prefix=LLC
// LLC: branch mispredicts {{4[5-9]|5[0-5]}}%
//
// RUN: sed 's/] <= key/] < key/' %s > program.c
// RUN: %{cost}=random 2>&1 | FileCheck %s --check-prefix=STALE --implicit-check-not=mispredicts
// STALE-DAG: warning: {{.*}}floor_entry
// STALE-DAG: floor_entry: {{.*}} stale profile ignored
// STALE-DAG: main: {{.*}} calls in the profile: 1
//
// With link-time optimisation, the linker does both steps.
// RUN: clang -O2 -flto -c %s -o linked.o
// DEFINE: %{link} = clang -O2 -flto -fuse-ld=lld linked.o -Wl,--load-pass-plugin=%plugin \
// DEFINE:     -Wl,-mllvm,-load=%plugin
// RUN: %{link} -Wl,-mllvm,-blockcost-instrument %runtime && ./a.out random
// RUN: %{link} -Wl,-mllvm,-blockcost-profile=blockcost.profile \
// RUN:     -Wl,-mllvm,-pass-remarks-analysis=blockcost 2>&1 | FileCheck %s --check-prefix=LLC

#include <stdlib.h>

__attribute__((noinline)) const long *floor_entry(const long *first, unsigned long count, long key)
{
    while (count > 1) {
        unsigned long step = count >> 1;
        // RANDOM: program.c:[[#@LINE+1]]:17: remark: branch mispredicts {{4[5-9]|5[0-5]}}%
        first = first[step] <= key ? first + step : first;
        count -= step;
    }
    return first;
}

int unused(int value)
{
    return value + 1;
}

long table[1024];
volatile long size = 1024, found;

int main(int argc, char **argv)
{
    for (int i = 0; i < 1024; i++)
        table[i] = i;
    for (int i = 0; i < 20000; i++)
        found = *floor_entry(table, size, argc > 1 ? lrand48() % 1024 : i / 2000);
}
