// Without a profile, only a branch marked unpredictable is taken to mispredict.
//
// RUN: clang -O2 -c %s -o /dev/null -fpass-plugin=%plugin -Rpass-analysis=blockcost \
// RUN:     -fno-caret-diagnostics 2>&1 | FileCheck %s --implicit-check-not=mispredicts

volatile int sink;

// CHECK: marked: {{.*}} cycles lost to mispredictions
void marked(int a, int b)
{
    if (b)
        sink = 2;
    // CHECK: unpredictable.c:[[#@LINE+1]]:{{.*}} branch mispredicts 50%
    if (__builtin_unpredictable(a))
        sink = 1;
}

// CHECK: plain: {{.*}}; branches assumed predicted
void plain(int a)
{
    if (a)
        sink = 1;
}
