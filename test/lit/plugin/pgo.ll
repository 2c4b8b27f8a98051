; Counts from a profile replace the assumed loop bound, and give remarks their hotness.
;
; RUN: llc -load %plugin -pass-remarks-analysis=blockcost %s -o /dev/null 2>&1 | FileCheck %s
; RUN: opt -load-pass-plugin=%plugin -passes=blockcost -pass-remarks-analysis=blockcost %s \
; RUN:   -disable-output 2>&1 | FileCheck %s
; RUN: llc -load %plugin %s -o /dev/null -pass-remarks-output=- -pass-remarks-filter=blockcost \
; RUN:   -pass-remarks-with-hotness -pass-remarks-hotness-threshold=100 \
; RUN:   | grep -E '^(Name|Hotness)' | FileCheck %s --check-prefix=HOT

; CHECK:      product: {{1?[0-9][0-9]\...}} cycles a call on znver3; bottleneck: recurrence;
; CHECK-SAME: {{^}} calls in the profile: 10;
; CHECK-NEXT: loop at {{.*}} 50.00 trips, profiled

; At -O0 the machine code has no weights, and the bound is assumed as usual.
; RUN: llc -load %plugin -pass-remarks-analysis=blockcost %s -o /dev/null -O0 2>&1 \
; RUN:   | FileCheck %s --check-prefix=UNOPTIMISED
; UNOPTIMISED: loop at {{.*}} 1024.00 trips, assumed

; The threshold drops the function's remark, but never its record.
; HOT-NOT:  FunctionCost
; HOT:      FunctionRecord
; HOT:      LoopCost
; HOT-NEXT: Hotness: 500
; HOT-NEXT: BlockCost
; HOT-NEXT: Hotness: 500
; HOT-NOT:  Name

target triple = "x86_64-unknown-linux-gnu"

define i64 @product(i64 %factor, i64 %count) !prof !0 {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %so_far = phi i64 [ 1, %entry ], [ %times, %loop ]
  %times = mul i64 %so_far, %factor
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop, !prof !1

exit:
  ret i64 %times
}

!0 = !{!"function_entry_count", i64 10}
!1 = !{!"branch_weights", i32 10, i32 490}
