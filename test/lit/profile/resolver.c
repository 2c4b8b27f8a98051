// An ifunc's resolver, and what it calls, run before a probe could.
//
// RUN: clang -O0 -static %s -o %t -fplugin=%plugin -fpass-plugin=%plugin \
// RUN:   -mllvm -blockcost-instrument $(blockcost config --runtime)
// RUN: rm -f %t.profile && env BLOCKCOST_PROFILE=%t.profile %t
// RUN: grep -q main %t.profile

static volatile int wide;

static int zero(void) { return 0; }
static int one(void) { return 1; }
static int is_wide(void) { return wide ? 1 : 0; }
static void *resolve(void) { return is_wide() ? one : zero; }
int answer(void) __attribute__((ifunc("resolve")));

int main(void)
{
    return answer();
}
