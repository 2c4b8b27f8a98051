# Shapes of code that compilers often emit.
# RUN: %cc -c %s -o %t.o
# DEFINE: %{holds} = blockcost report --cpu znver3 --format json %t.o | python3 %S/Inputs/figure.py

# A repeated instruction leaves rcx at zero.
# RUN: %{holds} 'after_clearing["exact"] and after_clearing["loops"][0]["trips"] == 7'
.type after_clearing, @function
after_clearing:
    mov $32, %ecx
    rep stosq
1:  imul %rsi, %rsi
    add $1, %rcx
    cmp $7, %rcx
    jne 1b
    ret
.size after_clearing, .-after_clearing

# The assumed size must not wrap round to zero in a narrow argument.
# RUN: %{holds} 'narrow_count["loops"][0]["trips"] == 255'
.type narrow_count, @function
narrow_count:
    mov 8(%rsp), %eax
    push %rbx
    mov %eax, %ebx
    and $255, %ebx
1:  call work
    sub $1, %ebx
    jne 1b
    pop %rbx
    ret
.size narrow_count, .-narrow_count

# A structure that is stored in halves and loaded whole keeps calls from overlapping.
.macro power name, load
.type \name, @function
\name:
    movq %xmm0, -24(%rsp)
    movq %xmm1, -16(%rsp)
    \load -24(%rsp), %xmm0
    .rept 20
    mulpd %xmm0, %xmm0
    .endr
    ret
.size \name, .-\name
.endm
power whole, movapd
power half, movq
# RUN: %{holds} 'whole["cycles"] > 60 > 2 * half["cycles"]'

# A search for a byte was timed at 1.01 cycles an iteration.
# RUN: %{holds} 'search["loops"][0]["cycles_per_iteration"] < 1.15'
.type search, @function
search:
1:  movzbl (%rdi), %ecx
    cmp %esi, %ecx
    je 2f
    add $1, %rdi
    cmp %rdi, %rdx
    jne 1b
2:  ret
.size search, .-search

# An exponent is limited even if only a callee counts with its power.
# RUN: %{holds} '20 < clear_table["inclusive"] < 200'
.type clear_table, @function
clear_table:
    mov %esi, %ecx
    mov $1, %edx
    shl %cl, %rdx
    xor %esi, %esi
    jmp memset
.size clear_table, .-clear_table

# strcat goes through its destination too.
# RUN: blockcost report --cpu znver3 --format csv --filter append %t.o | grep 'strlen(arg1)'
.type append, @function
append:
    jmp strcat
.size append, .-append

.macro count_down
    xor %edx, %edx
1:  imul %rsi, %rsi
    inc %edx
    cmp %edx, %eax
    jg 1b
    ret
.endm

# A vector loop that must leave some iterations over stops at `n + (n | -4)`.
# RUN: %{holds} 'leaves_some["loops"][0]["trips"] == 1020'
.type leaves_some, @function
leaves_some:
    mov %edi, %eax
    or $-4, %eax
    add %edi, %eax
    count_down
.size leaves_some, .-leaves_some

# A mask made from the sign clamps `n - 24` at zero.
# RUN: %{holds} 'clamped["loops"][0]["trips"] == clamped_by_andn["loops"][0]["trips"] == 1000'
.macro clamp name, masking:vararg
.type \name, @function
\name:
    sub $24, %edi
    mov %edi, %eax
    sar $31, %eax
    .irp step, \masking
    \step
    .endr
    count_down
.size \name, .-\name
.endm
clamp clamped, "not %eax", "and %edi, %eax"
clamp clamped_by_andn, "andn %edi, %eax, %eax"

# An end that saturates is taken not to overflow.
# RUN: %{holds} 'saturated["loops"][0]["trips"] == 1024'
.type saturated, @function
saturated:
    mov $-1, %rax
    add %rdi, %rsi
    cmovc %rax, %rsi
1:  addb (%rdi), %al
    inc %rdi
    cmp %rsi, %rdi
    jb 1b
    ret
.size saturated, .-saturated

# A loop of two passes may keep only a flag.
# RUN: %{holds} 'two_passes["exact"] and two_passes["loops"][0]["trips"] == 2'
.type two_passes, @function
two_passes:
    xor %eax, %eax
1:  imul %rsi, %rsi
    test %eax, %eax
    jne 2f
    mov $1, %eax
    jmp 1b
2:  ret
.size two_passes, .-two_passes

# A bound is put back from the stack on one way round, however many tests lead there.
# RUN: %{holds} 'restored["loops"][0]["trips_formula"] == "arg2"'
.type restored, @function
restored:
    mov %rsi, -8(%rsp)
    xor %eax, %eax
1:  .rept 30
    cmp (%rdi,%rax), %dl
    ja 2f
    inc %edx
    .endr
    mov (%rdi), %rsi
    add %rsi, %rdx
    mov -8(%rsp), %rsi
2:  inc %rax
    cmp %rsi, %rax
    jne 1b
    ret
.size restored, .-restored
