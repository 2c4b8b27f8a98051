// A profiling build behaves as before, whatever its control flow.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: clang++ -std=c++20 -O2 %s -o plain && ./plain > expected
// RUN: clang++ -std=c++20 -O2 -g %instrument %s %runtime -o optimised
// RUN: ./optimised | diff - expected && FileCheck %s < blockcost.profile
// RUN: clang++ -std=c++20 -O0 %instrument %s %runtime -o unoptimised
// RUN: ./unoptimised | diff - expected
//
// CHECK:      function interpret {{[0-9a-f]+}} 1
// CHECK-NEXT: switch {{[0-9]+}} 3 2 1{{$}}

#include <errno.h>
#include <setjmp.h>
#include <stdio.h>

extern "C" __attribute__((noinline)) int interpret(const char *program)
{
    static void *const handlers[] = {&&add, &&twice, &&stop};
    int value = 0;
    goto *handlers[*program++];
add:
    value++;
    goto *handlers[*program++];
twice:
    value *= 2;
    goto *handlers[*program++];
stop:
    return value;
}

__attribute__((noinline)) long odd(long depth, long sum);

__attribute__((noinline)) long even(long depth, long sum)
{
    if (depth == 0)
        return sum;
    [[clang::musttail]] return odd(depth - 1, depth % 3 ? sum + 1 : sum * 2 % 1001);
}

long odd(long depth, long sum)
{
    [[clang::musttail]] return even(depth, sum);
}

__attribute__((noinline)) int fall_through(int kind)
{
    int steps = 0;
    switch (kind) {
    case 0:
    case 5:
        steps += printf("a");
    case 1:
        steps += printf("b");
        break;
    case 2:
        throw kind;
    }
    return steps;
}

__attribute__((target_clones("avx2", "default"))) int cloned(int value)
{
    return value > 3 ? value : -value;
}

__attribute__((naked)) int seven()
{
    __asm__("movl $7, %eax; ret");
}

int main()
{
    errno = EDOM;
    volatile char program[] = {0, 0, 1, 0, 1, 2};
    printf("%d", interpret((const char *)program));
    printf(" %d %ld %d %d\n", errno == EDOM, even(5000000, 0), cloned(2), seven());
    for (volatile int kind = 0; kind < 7; kind = kind + 1)
        try {
            printf("%d\n", fall_through(kind));
        } catch (int thrown) {
            printf("caught %d\n", thrown > 1 ? thrown : 0);
        }
    jmp_buf again;
    if (setjmp(again) < 1)
        longjmp(again, 1);
    puts("done");
}
