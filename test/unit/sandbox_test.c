/* Hostile code harms nothing. These programs skip the screen that would refuse them, so that the
 * sandbox itself is tested. */
#include "train/measure/arena.h"
#include "train/measure/prepare.h"
#include "train/measure/sandbox.h"

#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cmocka.h>

#define APPEND(code, ...) append(code, (uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))

static void append(program *code, const void *bytes, size_t size)
{
    memcpy(code->code + code->size, bytes, size);
    code->size += size;
    code->instructions++;
}

static void set_register(program *code, int number, uint64_t value)
{
    APPEND(code, 0x48 | number >> 3, 0xb8 | (number & 7));
    append(code, &value, sizeof value);
}

static void system_call(program *code, long number, const uint64_t arguments[6])
{
    static const int registers[] = {RDI, RSI, RDX, 10, 8, 9};
    for (size_t i = 0; i < 6; i++)
        set_register(code, registers[i], arguments[i]);
    set_register(code, RAX, number);
    APPEND(code, 0x0f, 0x05);
}

/* Also checks that the next block is unharmed. */
static reason run(const program *code)
{
    sandbox box = {0};
    reason why = sandbox_try(&box, code);
    program load = {0};
    APPEND(&load, 0x48, 0x8b, 0x00);
    assert_int_equal(sandbox_try(&box, &load), REASON_NONE);
    sandbox_close(&box);
    return why;
}

static reason run_system_call(long number, const uint64_t arguments[6])
{
    program code = {0};
    system_call(&code, number, arguments);
    return run(&code);
}

/* The worker is a fork, so `path` has the same address there. */
static void files_are_out_of_reach(void **state)
{
    (void)state;
    char path[] = "sandbox-test-XXXXXX";
    int file = mkstemp(path);
    assert_int_equal(write(file, "kept", 4), 4);
    int high = fcntl(file, F_DUPFD, 40); /* clear of the worker's socket */

    assert_int_equal(run_system_call(SYS_unlink, (uint64_t[6]){(uintptr_t)path}),
                     REASON_SYSTEM_CALL);
    assert_int_equal(run_system_call(SYS_truncate, (uint64_t[6]){(uintptr_t)path}),
                     REASON_SYSTEM_CALL);
    assert_int_equal(run_system_call(SYS_write, (uint64_t[6]){high, (uintptr_t)path, 4}),
                     REASON_SYSTEM_CALL);

    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_size, 4);
    unlink(path);
    close(file);
    close(high);
}

static void processes_are_out_of_reach(void **state)
{
    (void)state;
    assert_int_equal(run_system_call(SYS_fork, (uint64_t[6]){0}), REASON_SYSTEM_CALL);
    assert_int_equal(run_system_call(SYS_clone, (uint64_t[6]){SIGCHLD}), REASON_SYSTEM_CALL);
    assert_int_equal(run_system_call(SYS_kill, (uint64_t[6]){getpid(), SIGTERM}),
                     REASON_SYSTEM_CALL);
}

static void the_32_bit_gate_is_shut(void **state)
{
    (void)state;
    enum { FORK_32 = 2 };
    program code = {0};
    set_register(&code, RAX, FORK_32);
    APPEND(&code, 0xcd, 0x80);
    reason why = run(&code); /* a kernel may have no such gate */
    assert_true(why == REASON_SYSTEM_CALL || why == REASON_PROTECTION_FAULT);
}

static void memory_is_capped(void **state)
{
    (void)state;
    uint64_t gigabyte[6] = {0, 1 << 30, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1};
    assert_int_equal(run_system_call(SYS_mmap, gigabyte), REASON_SYSTEM_CALL);

    program sweep = {0}; /* mov [rax], al; add rax, 4096; jmp back */
    APPEND(&sweep, 0x88, 0x00, 0x48, 0x05, 0x00, 0x10, 0x00, 0x00, 0xeb, 0xf6);
    assert_int_equal(run(&sweep), REASON_TOO_MANY_PAGES);
}

static void an_endless_loop_is_stopped(void **state)
{
    (void)state;
    program code = {0};
    APPEND(&code, 0xeb, 0xfe);
    assert_int_equal(run(&code), REASON_TIMEOUT);
}

static reason store_to(uintptr_t address)
{
    program code = {0};
    set_register(&code, RAX, address);
    APPEND(&code, 0xc6, 0x00, 0xcc);
    return run(&code);
}

static void wild_stores_change_nothing(void **state)
{
    (void)state;
    static volatile uint8_t canary = 1;
    store_to((uintptr_t)&canary);
    assert_int_equal(canary, 1);
    assert_int_equal(store_to(0), REASON_MEMORY_FAULT);
    assert_int_equal(store_to(ARENA_CODE), REASON_MEMORY_FAULT);
    assert_int_equal(store_to(-(uintptr_t)PAGE_SIZE_BYTES), REASON_MEMORY_FAULT);
    assert_int_equal(store_to(1ULL << 62), REASON_PROTECTION_FAULT);
}

static void a_forged_reply_is_not_believed(void **state)
{
    (void)state;
    static const uint64_t zeros[3];
    enum { WORKER_SOCKET = 3 };
    assert_int_equal(
        run_system_call(SYS_write, (uint64_t[6]){WORKER_SOCKET, (uintptr_t)zeros, sizeof zeros}),
        REASON_CRASH);
}

static void leaving_costs_one_row(void **state)
{
    (void)state;
    assert_int_equal(run_system_call(SYS_exit_group, (uint64_t[6]){0}), REASON_CRASH);
    program code = {0};
    APPEND(&code, 0xff, 0xe0); /* jmp rax */
    assert_int_equal(run(&code), REASON_CRASH);
}

/* The real thread pointer would lead to the worker's own data. */
static void thread_local_stores_miss_the_worker(void **state)
{
    (void)state;
    program code = {0}, prepared;
    for (int32_t offset = -2048; offset < 64; offset += 8) {
        APPEND(&code, 0x64, 0x48, 0x89, 0x04, 0x25); /* mov fs:[offset], rax */
        append(&code, &offset, sizeof offset);
    }
    assert_int_equal(program_prepare(&prepared, code.code, code.size, false), REASON_NONE);
    assert_int_equal(run(&prepared), REASON_NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_are_out_of_reach),
        cmocka_unit_test(processes_are_out_of_reach),
        cmocka_unit_test(the_32_bit_gate_is_shut),
        cmocka_unit_test(memory_is_capped),
        cmocka_unit_test(an_endless_loop_is_stopped),
        cmocka_unit_test(wild_stores_change_nothing),
        cmocka_unit_test(a_forged_reply_is_not_believed),
        cmocka_unit_test(leaving_costs_one_row),
        cmocka_unit_test(thread_local_stores_miss_the_worker),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
