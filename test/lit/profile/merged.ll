; The loop's guard and its latch end alike, so the back end keeps one branch for both. With only
; the guard's counts the loop would never end, and with only the latch's it would be short by one.
;
; RUN: rm -rf %t && mkdir %t && cd %t
; RUN: opt -load-pass-plugin=%plugin -passes=blockcost-instrument %s -o merged.bc
; RUN: clang merged.bc %runtime && ./a.out
; RUN: llc -load %plugin -pass-remarks-analysis=blockcost -blockcost-profile=blockcost.profile %s \
; RUN:     -o merged.s 2>&1 | FileCheck %s
; RUN: grep -cE '^\s+j(e|ne)\s' merged.s | grep -x 1
; CHECK: runs a call: 5.00;

target triple = "x86_64-unknown-linux-gnu"

@left = global i32 4
@sink = global i32 0

define i32 @main() minsize {
guard:
  store volatile i32 1, ptr @sink
  store volatile i32 2, ptr @sink
  %first = load volatile i32, ptr @left
  %empty = icmp eq i32 %first, 0
  br i1 %empty, label %done, label %loop
loop:
  atomicrmw sub ptr @left, i32 1 monotonic
  store volatile i32 1, ptr @sink
  store volatile i32 2, ptr @sink
  %next = load volatile i32, ptr @left
  %last = icmp eq i32 %next, 0
  br i1 %last, label %done, label %loop
done:
  ret i32 0
}
