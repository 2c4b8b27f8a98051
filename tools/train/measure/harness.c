/* Builds and runs this code:
 *
 *     repeat { reset the registers; lfence; copies of the block; lfence }
 *
 * The block owns all 16 registers, so the harness keeps its state in thread-local storage, and
 * turns the block's own fs prefixes into gs, which points into the arena. No address of the
 * worker's is then anywhere that a block can read. */
#include "train/measure/harness.h"

#include "train/measure/arena.h"
#include "train/measure/clock.h"

#include <asm/prctl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xmmintrin.h>

enum {
    COPIES_LIMIT = 16384, /* bytes of a short run: a block and 400 more instructions */
    LOOP_STRIDE = 7 * 64,
    RUN_SPACE = 3 * COPIES_LIMIT,
    CODE_SPACE = RUN_LENGTHS * RUN_SPACE,
    GS_PREFIX = 0x65,
    FLUSH_DENORMALS = 0x8040,
    SIGNAL_STACK_SIZE = 1 << 16,
};

/* Generated code reaches this through fs. */
static _Thread_local _Alignas(64) struct {
    uint64_t registers[GENERAL_REGISTERS];
    uint64_t repeats, counter, stack;
} state __attribute__((tls_model("local-exec")));

static uint8_t *writable_code; /* a second view of the pages at ARENA_CODE */
static uintptr_t entries[RUN_LENGTHS], exit_address;
static volatile sig_atomic_t fault;

/* Calls generated code, which may leave any register changed but rsp. */
void harness_enter(uintptr_t code);
__asm__(".pushsection .text\n"
        "harness_enter:\n"
        "    push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15\n"
        "    call *%rdi\n"
        "    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx\n"
        "    ret\n"
        ".popsection");

#define EMIT(at, ...) mempcpy(at, (uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))
#define LFENCE 0x0f, 0xae, 0xe8

typedef enum state_opcode { STORE = 0x89, LOAD = 0x8b, DECREMENT = 0xff } state_opcode;

/* A 64-bit instruction on a register and a field of `state`. */
static uint8_t *emit_state(uint8_t *at, state_opcode opcode, int number, const uint64_t *field)
{
    int32_t offset = (int32_t)((uintptr_t)field - (uintptr_t)__builtin_thread_pointer());
    at = EMIT(at, 0x64, 0x48 | number >> 3 << 2, opcode, 0x04 | (number & 7) << 3, 0x25);
    return mempcpy(at, &offset, sizeof offset);
}

/* Vectors start as zero, and masks with every lane on. */
static uint8_t *emit_vector_reset(uint8_t *at)
{
    if (__builtin_cpu_supports("avx512bw")) {
        for (int i = 0; i < 16; i++) /* vpxord xmm(16+i), xmm0, xmm0 */
            at = EMIT(at, 0x62, i < 8 ? 0xe1 : 0x61, 0x7d, 0x08, 0xef, 0xc0 | (i & 7) << 3);
        for (int i = 0; i < 8; i++) /* kxnorq k(i), k0, k0 */
            at = EMIT(at, 0xc4, 0xe1, 0xfc, 0x46, 0xc0 | i << 3);
    }
    if (__builtin_cpu_supports("avx"))
        return EMIT(at, 0xc5, 0xfc, 0x77); /* vzeroall */
    for (int i = 0; i < 16; i++)           /* xorps */
        at = EMIT(at, i < 8 ? 0x40 : 0x45, 0x0f, 0x57, 0xc0 | (i & 7) * 9);
    return at;
}

static uint8_t *emit_copy(uint8_t *at, const program *prepared)
{
    memcpy(at, prepared->code, prepared->size);
    int32_t address = ARENA_CODE + (int32_t)(at - writable_code);
    for (size_t i = 0; i < prepared->patch_count; i++) {
        const patch *change = &prepared->patches[i];
        int32_t displacement = ARENA_GLOBALS + change->slot - (address + change->end);
        if (change->kind == PATCH_FS_PREFIX)
            at[change->offset] = GS_PREFIX;
        else
            memcpy(at + change->offset, &displacement, sizeof displacement);
    }
    return at + prepared->size;
}

static uint8_t *emit_exit(uint8_t *at)
{
    at = emit_state(at, LOAD, RSP, &state.stack);
    if (__builtin_cpu_supports("avx"))
        at = EMIT(at, 0xc5, 0xf8, 0x77); /* vzeroupper */
    return EMIT(at, 0xc3);
}

/* Returns the code's address. */
static uintptr_t emit_run(size_t offset, const program *prepared, unsigned copies)
{
    uint8_t *at = writable_code + offset;
    at = emit_state(at, STORE, RSP, &state.stack);
    at = emit_vector_reset(at);

    uint8_t *top = at;
    for (int i = 0; i < GENERAL_REGISTERS; i++)
        at = emit_state(at, LOAD, i, &state.registers[i]);
    while (((uintptr_t)at + 3) % 64)
        *at++ = 0x90;
    at = EMIT(at, LFENCE);
    for (unsigned i = 0; i < copies; i++)
        at = emit_copy(at, prepared);
    at = EMIT(at, LFENCE);
    if (prepared->is_loop)
        at = emit_state(at, STORE, prepared->loop.counter, &state.counter);
    at = emit_state(at, DECREMENT, 1, &state.repeats);
    at = EMIT(at, 0x0f, 0x85); /* jnz */
    at = mempcpy(at, &(int32_t){(int32_t)(top - at - 4)}, 4);
    emit_exit(at);
    return ARENA_CODE + offset;
}

void harness_load(const program *prepared, unsigned copies)
{
    /* Loops move on, so that none inherits what the branch predictor learned of the last. */
    static size_t loop_offset;
    if (prepared->is_loop) {
        loop_offset = (loop_offset + LOOP_STRIDE) % (CODE_SPACE - COPIES_LIMIT);
        entries[RUN_SHORT] = entries[RUN_LONG] = emit_run(loop_offset, prepared, 1);
    } else {
        entries[RUN_SHORT] = emit_run(0, prepared, copies);
        entries[RUN_LONG] = emit_run(RUN_SPACE, prepared, 2 * copies);
    }
}

reason harness_run(run_length length, run *request)
{
    memcpy(state.registers, request->registers, sizeof state.registers);
    state.repeats = request->repeats;
    fault = REASON_NONE;
    uint64_t start = clock_ticks();
    harness_enter(entries[length]);
    request->ticks = clock_ticks() - start;
    request->counter = state.counter;
    return (reason)fault;
}

static reason handle(int signal, const siginfo_t *info)
{
    if (signal == SIGILL)
        return REASON_UNSUPPORTED;
    if (signal == SIGFPE)
        return REASON_DIVIDE_FAULT;
    if (signal != SIGSEGV || info->si_code == SI_KERNEL)
        return REASON_PROTECTION_FAULT;
    return arena_map((uintptr_t)info->si_addr);
}

/* Either maps a page and resumes the block, or ends the run. */
static void on_fault(int signal, siginfo_t *info, void *context)
{
    greg_t *rip = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    if (*rip < ARENA_CODE || *rip >= ARENA_CODE + CODE_SPACE)
        syscall(SYS_exit_group, 1); /* a sanitizer's _exit makes other calls first */
    fault = handle(signal, info);
    if (fault)
        *rip = (greg_t)exit_address;
}

static bool map_code(void)
{
    int file = memfd_create("blockcost-code", 0);
    if (file < 0 || ftruncate(file, CODE_SPACE))
        return false;
    writable_code = mmap(NULL, CODE_SPACE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (writable_code == MAP_FAILED ||
        syscall(SYS_mmap, ARENA_CODE, CODE_SPACE, PROT_READ | PROT_EXEC,
                MAP_SHARED | MAP_FIXED_NOREPLACE, file, 0) != ARENA_CODE)
        return false;
    emit_exit(writable_code + CODE_SPACE - 64);
    exit_address = ARENA_CODE + CODE_SPACE - 64;
    return close(file) == 0;
}

bool harness_start(void)
{
    static uint8_t signal_stack[SIGNAL_STACK_SIZE];
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &action, NULL);
    _mm_setcsr(_mm_getcsr() | FLUSH_DENORMALS);
    return !sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL) &&
           !syscall(SYS_arch_prctl, ARCH_SET_GS, ARENA_THREAD_POINTER) && map_code();
}
