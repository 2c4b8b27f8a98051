/* Tells which calls never return. Falling through one would join unrelated blocks, and could make
 * up a loop. */
#include "input/elf/noreturn.h"

#include <fnmatch.h>
#include <string.h>

static bool is_runtime_failure(const char *name)
{
    static const char cxx[] = "_Z@(St|NSt|NKSt|N9__gnu_cxx)*[0-9]__@(throw_|glibcxx_assert_fail)*";
    static const char rust[] =
        "@(_ZN|_R*_)@(4core|5alloc)*@(9panicking|handle_alloc_error|unwrap_failed|expect_failed|"
        "_index_len_fail|_index_order_fail|index_fail|slice_error_fail|capacity_overflow|"
        "7raw_vec12handle_error)*";
    /* The tests before each match spare most names its cost. */
    return ((strstr(name, "__throw_") || strstr(name, "__glibcxx")) &&
            !fnmatch(cxx, name, FNM_EXTMATCH)) ||
           ((strstr(name, "4core") || strstr(name, "5alloc")) &&
            !fnmatch(rust, name, FNM_EXTMATCH));
}

static bool named_as_final(const char *name)
{
    static const char names[] =
        " abort exit _exit _Exit quick_exit err errx verr verrx longjmp _longjmp siglongjmp"
        " __longjmp_chk pthread_exit thrd_exit __assert_fail __assert_perror_fail __stack_chk_fail"
        " __chk_fail __fortify_fail _Unwind_Resume __cxa_throw __cxa_rethrow __cxa_bad_cast"
        " __cxa_bad_typeid __cxa_call_unexpected __cxa_throw_bad_array_new_length"
        " __clang_call_terminate _ZSt9terminatev ";
    enum { LONGEST_NAME = 40 };
    size_t length = strlen(name);
    for (const char *at = names; length && length < LONGEST_NAME && (at = strstr(at + 1, name));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return is_runtime_failure(name);
}

/* A function with no return: one that ends in a call or a trap and has no jump out, or else one
 * whose name says so. */
static bool has_no_exit(const elf_image *image, const elf_extent *extent)
{
    bool named = extent->symbol && named_as_final(extent->symbol->name);
    const uint8_t *bytes = image_bytes(image, extent->address, extent->size);
    bool falls_out = true;
    for (uint64_t offset = 0; offset < extent->size;) {
        placed_instruction next;
        decode_at(image, extent->address + offset, bytes + offset, extent->size - offset, &next);
        bool jumps_out =
            next.flow == BC_FLOW_INDIRECT_JUMP ||
            (jumps_directly(&next) && (next.name || next.target - extent->address >= extent->size));
        if (next.flow == BC_FLOW_RETURN || (jumps_out && !named))
            return false;
        if (!is_nop(&next))
            falls_out = next.flow == BC_FLOW_NEXT || next.flow == BC_FLOW_BRANCH;
        offset += next.length;
    }
    return named || !falls_out;
}

bool never_returns(const elf_image *image, const placed_instruction *call)
{
    if (!call->field || call->absolute)
        return false;
    if (call->name)
        return named_as_final(call->name);
    elf_extent *callee = image_extent(image, call->target);
    if (!callee || callee->address != call->target)
        return false;
    if (!callee->returns)
        callee->returns = has_no_exit(image, callee) ? -1 : 1;
    return callee->returns < 0;
}
