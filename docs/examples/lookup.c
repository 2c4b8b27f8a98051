#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) const long *floor_entry(const long *first, unsigned long count, long key)
{
    while (count > 1) {
        unsigned long step = count >> 1;
        first = first[step] <= key ? first + step : first;
        count -= step;
    }
    return first;
}

int main(void)
{
    static long table[1024];
    for (int i = 0; i < 1024; i++)
        table[i] = i;
    long sum = 0;
    for (int i = 0; i < 100000; i++)
        sum += *floor_entry(table, 1024, lrand48() % 1024);
    printf("%ld\n", sum);
}
