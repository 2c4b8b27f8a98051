// A call may change a constant that was stored before it, even with a loop between the two.
//
// RUN: clang -O1 -g -c %s -o %t.o && blockcost report %t.o | FileCheck %s
// RUN: %cc -O1 -g -c %s -o %t.o && blockcost report %t.o | FileCheck %s
// CHECK-COUNT-2: loop at {{.*}} = 1024 trips (assumed)

struct list { long count; };
void resize(struct list *list);
long after_loop(struct list *list, const long *values, long n)
{
    long sum = 0;
    list->count = 4;
    for (long i = 0; i < n; i++)
        sum = sum * 3 + values[i];
    resize(list);
    for (long i = 0; i < list->count; i++)
        sum = sum * 5 + values[i];
    return sum;
}
