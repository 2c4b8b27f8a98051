// What tracers and sanitizers put around a function is no function, and changes no loop's count.
//
// DEFINE: %{rows} = blockcost report --format csv - | cut -d, -f1,2 | grep -v '^never,[0-2]\.' | FileCheck %s
// RUN: clang -O2 -c %s -o - -fpatchable-function-entry=16,4 | %{rows}
// RUN: clang -O2 -c %s -o - -fsanitize=kcfi | %{rows}
// RUN: clang -O2 -c %s -o - -fxray-instrument -emit-llvm | %{rows}
// CHECK:      function,cycles
// CHECK-NEXT: sum,{{[12][0-9][0-9]\...$}}
// CHECK-NOT:  {{.}}

void never(void)
{
    __builtin_unreachable();
}

int sum(const int *values, int count)
{
    int total = 0;
    for (int i = 0; i < count; i++)
        total += values[i];
    return total;
}
