// The total does not depend on the directory or the environment's size, and nor does the stack.
// REQUIRES: tracer
// RUN: rm -rf %t && mkdir -p %t/a/much/deeper/folder && cd %t && clang -O2 %s -o program
// RUN: env -i $(which blockcost) run -q -o %t/one.run -- ./program > one.out
// RUN: env -i $(which blockcost) run -q -o %t/again.run -- ./program && cmp one.run again.run
// RUN: cp program a/much/deeper/folder && cd a/much/deeper/folder
// RUN: env -i A=$(printf %%03001d 0) B=1 C=2 $(which blockcost) run -q -o %t/two.run -- $PWD/program > %t/two.out
// RUN: python3 %S/Inputs/rows.py %t/one.run %t/two.run 0.1
// RUN: cmp %t/one.out %t/two.out

// Even a run that is mostly the loader's hardly moves.
// RUN: env -i $(which blockcost) run -q -o %t/bare.run -- /bin/true
// RUN: env -i $(seq -f V%%g=1 20) $(which blockcost) run -q -o %t/dressed.run -- /bin/true
// RUN: python3 %S/Inputs/rows.py %t/bare.run %t/dressed.run 0.3
#include <stdio.h>
#include <stdlib.h>

static int ascending(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

int main(void)
{
    enum { COUNT = 100000 };
    int numbers[COUNT];
    for (int i = 0; i < COUNT; i++)
        numbers[i] = rand() >> 1;
    qsort(numbers, COUNT, sizeof *numbers, ascending);
    printf("%p\n", (void *)numbers);
}
