// Counts follow a branch through what the back end does to it: each block runs as often as it did.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: clang -O2 -fPIC %instrument %s %runtime -o program && ./program
// RUN: clang -O2 -fPIC -c %s %use_profile=blockcost.profile \
// RUN:     2>&1 | FileCheck %s --implicit-check-not=stale
// RUN: clang -O0 %instrument %s %runtime -o program && ./program
// RUN: clang -O0 -c %s %use_profile=blockcost.profile 2>&1 | FileCheck %s --check-prefix=O0
// O0: tree: {{.*}} calls in the profile: 1000

#define KEPT __attribute__((noinline))

volatile int sink;
const char *volatile name;

// CHECK-LABEL: remark: rare_arm:
KEPT void rare_arm(int i)
{
    if (i >= 900)
        // CHECK-DAG: shapes.c:[[#@LINE+1]]:{{.*}} runs a call: 0.10;
        sink = 1;
    else
        // CHECK-DAG: shapes.c:[[#@LINE+1]]:{{.*}} runs a call: 0.90;
        name = 0;
}

// One IR branch, which the back end splits in two.
// CHECK-LABEL: remark: both:
KEPT void both(double a, double b)
{
    if (a < 500 & b < 30)
        // CHECK-DAG: shapes.c:[[#@LINE+1]]:{{.*}} runs a call: 0.15;
        sink = 1;
}

// CHECK-LABEL: remark: tree:
KEPT void tree(int value)
{
    switch (value) {
    case 0:
        // CHECK-DAG: shapes.c:[[#@LINE+1]]:{{.*}} runs a call: 0.40;
        sink++;
        break;
    case 1000:
        // CHECK-DAG: shapes.c:[[#@LINE+1]]:{{.*}} runs a call: 0.30;
        name = 0;
        break;
    case 2000:
        // CHECK-DAG: shapes.c:[[#@LINE+1]]:{{.*}} runs a call: 0.20;
        sink /= 3;
        break;
    case 9000:
        sink *= 5;
    }
}

// CHECK-LABEL: remark: table:
KEPT void table(int value)
{
    switch (value) {
    case 0:
        // CHECK-DAG: shapes.c:[[#@LINE+1]]:{{.*}} runs a call: 0.40;
        sink++;
        break;
    case 1:
        name = 0;
        break;
    case 2:
        sink /= 3;
        break;
    case 3:
        // CHECK-DAG: shapes.c:[[#@LINE+1]]:{{.*}} runs a call: 0.10;
        sink *= 5;
    }
}

// A late pass rewrites this lookup, which must not make the profile stale.
// CHECK: remark: lookup: {{.*}} calls in the profile: 1000
KEPT void lookup(int value)
{
    static const char *const names[] = {"zero", "one", "two", "three"};
    name = names[value];
}

// Each select becomes a branch around a move, which runs for the value that is not the default.
// CHECK-LABEL: remark: select_real:
// CHECK:       runs a call: 0.{{25|75}};
KEPT double select_real(int i, double a, double b)
{
    return i < 250 ? a : b;
}

int main(void)
{
    for (int i = 0; i < 1000; i++) {
        int kind = (i >= 400) + (i >= 700) + (i >= 900);
        rare_arm(i);
        both(i, i % 100);
        tree(1000 * kind);
        table(kind);
        lookup(kind);
        sink = select_real(i, sink, 2);
    }
}
