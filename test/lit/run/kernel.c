// Each system call and page fault costs the way into the kernel and back, skipped or not. Pages
// that the kernel filled cost nothing, and a file's come sixteen to a fault.
// REQUIRES: tracer
// RUN: clang -O2 %s -o %t && head -c 16384000 /dev/zero > %t.data
// RUN: sed 's/^kernel_entry .*/kernel_entry 100000/' %root/model/tables/znver3.table > %t.table
// RUN: blockcost run -q --table %t.table -o %t.run -- %t %t.data
// RUN: blockcost report --format csv %t.run | python3 -c "import csv, sys; \
// RUN:   [print(row['function'], int(float(row['inclusive']) / 1e5)) for row in csv.DictReader(sys.stdin)]" \
// RUN:   | FileCheck %s
// CHECK-DAG: {{^}}call_kernel {{50[0-4][0-9]$}}
// CHECK-DAG: {{^}}touch_new {{40[0-9][0-9]$}}
// CHECK-DAG: {{^}}touch_again {{[0-9]?[0-9]$}}
// CHECK-DAG: {{^}}touch_given_back {{40[0-9][0-9]$}}
// CHECK-DAG: {{^}}touch_read {{[0-9]?[0-9]$}}
// CHECK-DAG: {{^}}touch_file {{(2[5-9]|3[0-4])[0-9]$}}
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, SIZE = 4000 * PAGE, STEP = 32, CALLS = 5000 };

#define TOUCH(name)                                                                                \
    __attribute__((noinline)) void name(const volatile char *memory)                               \
    {                                                                                              \
        for (int i = 0; i < SIZE; i += STEP)                                                       \
            memory[i];                                                                             \
    }
TOUCH(touch_new)
TOUCH(touch_again)
TOUCH(touch_given_back)
TOUCH(touch_read)
TOUCH(touch_file)

__attribute__((noinline)) void call_kernel(void)
{
    for (int i = 0; i < CALLS; i++)
        getppid();
}

int main(int argc, char **argv)
{
    char *memory = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    touch_new(memory);
    touch_again(memory);
    madvise(memory, SIZE, MADV_DONTNEED);
    touch_given_back(memory);
    madvise(memory, SIZE, MADV_DONTNEED);
    int file = open(argv[argc - 1], O_RDONLY);
    if (read(file, memory, SIZE) != SIZE)
        return 1;
    touch_read(memory);
    touch_file(mmap(NULL, SIZE, PROT_READ, MAP_PRIVATE, file, 0));
    call_kernel();
}
