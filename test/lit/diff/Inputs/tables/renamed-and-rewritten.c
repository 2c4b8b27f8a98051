// fails: a function in a table is renamed, and keeps little of its code.
#include <math.h>
#ifdef HEAD
static void raise_all(float *values, int n, float by)
{
    for (int i = 0; i < n; i++)
        values[i] = powf(values[i], by);
}
void (*const operations[])(float *, int, float) = {0, raise_all};
#else
static void scale(float *values, int n, float by)
{
    for (int i = 0; i < n; i++)
        values[i] *= by;
}
void (*const operations[])(float *, int, float) = {0, scale};
#endif
void kernel(float *values, int n, int which)
{
    operations[which](values, n, 2);
}
