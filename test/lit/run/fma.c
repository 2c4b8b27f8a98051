// A fused multiply-add rounds once under the tracer too.
// REQUIRES: tracer
// RUN: clang -O2 -mfma %s -o %t && blockcost run -q -o %t.run -- %t | FileCheck %s
// CHECK: -0x1p-60 -0x1p-30
#include <math.h>
#include <stdio.h>

int main(void)
{
    volatile double small = 0x1p-30;
    volatile float single = 0x1p-15F;
    printf("%a %a\n", fma(1 + small, 1 - small, -1), fmaf(1 + single, 1 - single, -1));
}
