// Profiled loops keep their true trip counts.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: clang++ -O2 %instrument %s %runtime -o program && ./program
// RUN: clang++ -O2 -c %s %use_profile=blockcost.profile -fno-caret-diagnostics 2>&1 | FileCheck %s

void (*volatile callback)() = [] {};
volatile int sink;

// Each call might throw, and none does.
// CHECK: remark: guarded:
// CHECK: 3000000.00 trips, profiled
extern "C" __attribute__((noinline)) void guarded(int count)
{
    try {
#pragma clang loop unroll(disable)
        for (int i = 0; i < count; i++)
            callback();
    } catch (...) {
        sink = 1;
    }
}

int main()
{
    guarded(3000000);
}
