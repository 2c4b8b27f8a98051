// Branches in inline assembly make the same loops in remarks as in the object, for each kind of
// output, and leave that output alone.
//
// DEFINE: %{costs} = blockcost report --format csv
// DEFINE: %{columns} = cut -d, -f1,2,4,5 | sort
// DEFINE: %{clang} = clang -O2 -c %s -Rpass-analysis=blockcost \
// DEFINE:   -foptimization-record-passes=blockcost -foptimization-record-file=%t.yaml
// RUN: %{clang} -o %t.plain.o
// RUN: %{clang} -o %t.o -fpass-plugin=%plugin 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='could not be followed'
// RUN: cmp %t.o %t.plain.o
// RUN: %{costs} %t.yaml | %{columns} > %t.expected
// RUN: %{costs} %t.o | python3 %S/Inputs/near.py %t.expected
// RUN: clang -O2 -S %s -o %t.s -fpass-plugin=%plugin -foptimization-record-passes=blockcost \
// RUN:   -foptimization-record-file=%t.text.yaml
// RUN: %{costs} %t.text.yaml | %{columns} | diff %t.expected -
// RUN: clang -O2 -c -emit-llvm %s -o %t.bc
// RUN: %{costs} %t.bc | %{columns} | diff %t.expected -

// CHECK: remark: numbered:
// CHECK: loop at bb.0: 3.{{..}} cycles a source iteration {{.*}} 1024.00 trips, assumed
long numbered(long count, long x)
{
    __asm__("test %1, %1; jz 1f\n"
            "# step 1: square\n"
            "1: imul %0, %0\n"
            "   dec %1\n"
            "   jnz 1b # again\n"
            "1:"
            : "+r"(x), "+r"(count));
    return x;
}

// CHECK: remark: named:
// CHECK: loop at bb.0: {{.*}} 10.00 trips, known
// CHECK: loop at bb.0: {{.*}} 20.00 trips, known
long named(long x)
{
    __asm__("mov $10, %%ecx\n.Lfirst%=:\n.rept 2\nimul %0, %0\n.endr\ndec %%ecx\njnz .Lfirst%="
            : "+r"(x)
            :
            : "rcx");
    __asm__("mov $20, %%ecx\n.Lsecond%=: imul %0, %0\ndec %%ecx\njnz .Lsecond%=" : "+r"(x) : : "rcx");
    return x;
}

// CHECK: remark: nested:
// CHECK: loop at bb.{{.*}} 1024.00 trips, assumed
// CHECK: loop at bb.{{.*}} 8.00 trips, known
void nested(long *values, long count)
{
#pragma clang loop unroll(disable)
    for (long i = 0; i < count; i++)
        __asm__("mov $8, %%ecx; 2: imul %0, %0; dec %%ecx; jne 2b" : "+r"(values[i]) : : "rcx");
}

// CHECK: remark: bare:
// CHECK: loop at bb.0: {{.*}} 5.00 trips, known
__attribute__((naked)) void bare(void)
{
    __asm__("mov $5, %ecx; jmp 3f; 2: ret; 3: imul %rax, %rax; dec %ecx; jne 3b; jmp 2b");
}
