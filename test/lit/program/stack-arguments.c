// Arguments after the sixth have names, decide branches, and are passed down.
//
// DEFINE: %{holds} = blockcost report --cpu znver3 --format json %t.o --trips rows=4 \
// DEFINE:   --trips columns=8 --trips slow=0 | python3 %S/../function/Inputs/figure.py
// DEFINE: %{check} = -g -c %s -o %t.o \
// DEFINE:   && %{holds} '"columns*rows" in fill["formula"]' \
// DEFINE:   && %{holds} 'fill["exact"] and 32 < fill["cycles"] < 500' \
// DEFINE:   && %{holds} 'abs(constants["callees"][0]["cycles"] / fill["cycles"] - 1) < 0.05' \
// DEFINE:   && %{holds} 'abs(swapped["callees"][0]["cycles"] / fill["cycles"] - 1) < 0.05' \
// DEFINE:   && %{holds} 'abs(handed_on["callees"][0]["cycles"] / fill["cycles"] - 1) < 0.05' \
// DEFINE:   && %{holds} 'slowly["inclusive"] > 1.3 * constants["inclusive"]'
// RUN: clang -O0 %{check}
// RUN: clang -O2 -fno-unroll-loops %{check}
// RUN: %cc -O2 -fno-ipa-cp %{check}

#define SIX volatile int *a, int *b, int *c, int *d, int *e, int *f

__attribute__((noinline)) void fill(SIX, int slow, long columns, long rows)
{
    for (long i = 0; i < rows; i++)
        for (long j = 0; j < columns; j++) {
            a[j] = *b + *c + *d + *e + *f;
            if (slow)
                a[j] = a[0] / a[1] / a[2];
        }
}

void constants(int *p)
{
    fill(p, p, p, p, p, p, 0, 8, 4);
}

void slowly(int *p)
{
    fill(p, p, p, p, p, p, 1, 8, 4);
}

void swapped(SIX, long rows, long columns)
{
    fill(a, b, c, d, e, f, 0, columns, rows);
}

void handed_on(SIX, int slow, long unused, long rows)
{
    fill(a, b, c, d, e, f, slow, 8, rows);
}
