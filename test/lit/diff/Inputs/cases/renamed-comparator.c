// fails: a function that is passed to another is renamed, and keeps little of its code.
#include <stdlib.h>
#ifdef HEAD
#define compare compare_remainders
#endif
static int compare(const void *left, const void *right)
{
    long x = *(const long *)left, y = *(const long *)right;
#ifdef HEAD
    x = x % 1000003 / (y | 1) % 77;
    y = y % 1000003 / (x | 1) % 77;
#endif
    return (x > y) - (x < y);
}
void kernel(long *values, long n)
{
    qsort(values, n, sizeof *values, compare);
}
