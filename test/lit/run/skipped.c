// What happens between samples still counts: a predictor learns a pattern that comes only a few
// times, and a rare vzeroupper spares the SSE code after it a transition.
// REQUIRES: tracer
// RUN: clang -O2 %s -o %t
// RUN: blockcost run -q --cpu znver3 -o %t.sampled -- %t
// RUN: blockcost run -q --cpu znver3 --no-sampling -o %t.whole -- %t
// RUN: python3 %S/Inputs/rows.py %t.sampled %t.whole 5
#include <stdlib.h>

enum { PATTERNS = 40, LENGTH = 3000, REPEATS = 12, TRIPS = 20000 };

static void follow_patterns(void)
{
    static char outcomes[LENGTH];
    for (int pattern = 0; pattern < PATTERNS; pattern++) {
        for (int i = 0; i < LENGTH; i++)
            outcomes[i] = rand() >> 8 & 1;
        for (int repeat = 0; repeat < REPEATS; repeat++)
            for (int i = 0; i < LENGTH; i++)
                __asm__ volatile("cmpb $0, %0; je 1f; nop; 1:" : : "m"(outcomes[i]));
    }
}

static void mix_encodings(void)
{
    for (int round = 0; round < PATTERNS; round++) {
        for (int i = 0; i < TRIPS; i++)
            __asm__ volatile("vpaddd %%ymm1, %%ymm1, %%ymm0" : : : "xmm0");
        __asm__ volatile("vzeroupper");
        for (int i = 0; i < TRIPS; i++)
            __asm__ volatile("vpaddd %%xmm1, %%xmm1, %%xmm0; paddd %%xmm1, %%xmm0" : : : "xmm0");
    }
}

int main(void)
{
    follow_patterns();
    mix_encodings();
}
