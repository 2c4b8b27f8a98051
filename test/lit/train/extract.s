# Objects, archives, libraries and executables give the same blocks, each once.

# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: llvm-mc -triple=x86_64-linux -filetype=obj %s -o a.o
# RUN: llvm-ar rc a.a a.o
# RUN: ld.lld -shared a.o -o a.so
# RUN: ld.lld --strip-all -e first a.o -o stripped
# RUN: blockcost-train extract a.o > object.hex
# RUN: FileCheck %s --match-full-lines --implicit-check-not={{.}} < object.hex
# RUN: blockcost-train extract a.a | diff - object.hex
# RUN: blockcost-train extract a.so | diff - object.hex
# RUN: blockcost-train extract stripped | diff - object.hex
# RUN: blockcost-train extract a.o a.so -o both.hex && diff both.hex object.hex

# A counted loop keeps its own branch. A list walk gets a counter in place of its test.
# RUN: blockcost-train extract --loops a.o | FileCheck %s --check-prefix=LOOPS \
# RUN:   --match-full-lines --implicit-check-not={{.}}
# LOOPS:      4801f8ffce75f9
# LOOPS-NEXT: 488b3f49ffcf75f8

# A bad input loses nothing from the others, and alone it leaves the output as it was.
# RUN: head -c 100 a.so > damaged.so
# RUN: not blockcost-train extract damaged.so a.o 2> errors > rest.hex && diff rest.hex object.hex
# RUN: grep damaged.so errors
# RUN: not blockcost-train extract damaged.so -o both.hex && diff both.hex object.hex

	.globl	first
	.type	first, @function
first:
	.cfi_startproc
# CHECK: 31c0
	xorl	%eax, %eax
# CHECK-NEXT: 4801f8ffce
1:	addq	%rdi, %rax
	decl	%esi
	jnz	1b
# CHECK-NEXT: 4889c7
	movq	%rax, %rdi
	call	second
# CHECK-NEXT: 48ffc0
	incq	%rax
	ret
	.cfi_endproc
	.size	first, . - first

	.type	second, @function
second:
	.cfi_startproc
	xorl	%eax, %eax
# CHECK-NEXT: 488b3f4885ff
1:	movq	(%rdi), %rdi
	testq	%rdi, %rdi
	jnz	1b
	ret
	.cfi_endproc
	.size	second, . - second
