# How far Zen 5 overlaps chains. The figures in the checks' comments are timings.
# RUN: %cc -shared -nostdlib %s -o %t.so
# DEFINE: %{holds} = blockcost report --cpu znver5 --trips 200 --format json %t.so | python3 %S/Inputs/figure.py

# The scheduler lets the next call start early, but the mispredicted exit uses that lead up: 402.
# RUN: %{holds} '360 < hash["cycles"] < 440'
        .globl hash
        .type hash, @function
hash:   movsbq (%rdi), %rdx
        xor %eax, %eax
        .p2align 4
1:      rol $9, %rax
        add $1, %rdi
        add %rdx, %rax
        movsbq (%rdi), %rdx
        test %dl, %dl
        jne 1b
        ret
        .size hash, . - hash

# Each output of this filter waits for the one before, but its products do not: 950.
# RUN: %{holds} '800 < filter["cycles"] < 1100'
        .globl filter
        .type filter, @function
filter: lea 20(%rsi), %r8
        lea 100(%rdi), %r9
1:      mov %rsi, %rax
        mov %rdi, %rcx
        xor %r10d, %r10d
        .p2align 5
2:      movswl (%rax), %edx
        movswl 20(%rcx), %r11d
        add $2, %rax
        sub $2, %rcx
        imul %r11d, %edx
        sub %edx, %r10d
        cmp %rax, %r8
        jne 2b
        sar $12, %r10d
        mov %r10w, 22(%rdi)
        add $2, %rdi
        cmp %rdi, %r9
        jne 1b
        ret
        .size filter, . - filter

# Only what follows a load that cannot be forwarded keeps calls apart: 16 and 54.
# RUN: %{holds} '13 < stalls_last["cycles"] < 20 and 48 < stalls_first["cycles"] < 60'
        .macro stall
        movss %xmm2, -8(%rsp)
        movss %xmm2, -4(%rsp)
        movq -8(%rsp), %xmm2
        .endm
        .macro chain
        .rept 12
        mulsd %xmm1, %xmm2
        .endr
        .endm
        .macro function name, first, second
        .globl \name
        .type \name, @function
\name:  movsd (%rdi), %xmm2
        \first
        \second
        ret
        .size \name, . - \name
        .endm
        function stalls_last, chain, stall
        function stalls_first, stall, chain
