/* Code of the kinds that trip up tools which watch a back end. */
int callee(int);
int table[64];
_Thread_local int counter;

void empty(void) {}

void never(void)
{
    __builtin_unreachable();
}

void forever(void)
{
    for (;;) {
    }
}

__attribute__((naked)) void naked(void)
{
    __asm__("ret");
}

int jump_table(int which, int x)
{
    switch (which) {
    case 0:
        return callee(x) + 1;
    case 1:
        return x * 7;
    case 2:
        return table[x & 63];
    case 3:
        return x / (which + x);
    case 4:
        return counter++;
    default:
        return 0;
    }
}

int computed_goto(const unsigned char *program)
{
    static const void *const steps[] = {&&add, &&twice, &&done};
    int value = 0;
    goto *steps[*program++];
add:
    value += 3;
    goto *steps[*program++];
twice:
    value = callee(value * 2);
    goto *steps[*program++];
done:
    return value;
}

int irreducible(int n, int x)
{
    if (x & 1)
        goto middle;
    while (n > 0) {
        x = callee(x);
    middle:
        n -= callee(n);
    }
    return x;
}

int conditional_tail_call(int x)
{
    return x > 3 ? callee(x) : 0;
}

int unordered(double a, double b)
{
    return a == b ? callee(1) + 1 : 2;
}

int inline_assembly(int x)
{
    __asm__ volatile(".Lagain%=: {decl %0|dec %0}\n jnz .Lagain%=" : "+r"(x));
    __asm__ volatile(".byte 0xf3, 0x90");
    __asm__ goto("{testl %0, %0|test %0, %0}\n jz %l1" : : "r"(x) : "cc" : zero);
    return callee(x) + 1;
zero:
    return 0;
}

long double wide(long double a, __int128 b, _Atomic long *shared)
{
    *shared |= 4;
    return a * (long double)b;
}

int large_frame(int n)
{
    volatile char fixed[100000];
    volatile char varying[n];
    fixed[n] = varying[0] = 1;
    return fixed[1];
}

int renamed(void) __asm__("other_name");
int renamed(void)
{
    return 1;
}
