; A select's counts go to the right arms of its branch, however the back end turns the comparison.
; The load gets a block of its own, which runs when the condition is true: one call in ten.
;
; RUN: rm -rf %t && mkdir %t && cd %t
; DEFINE: %{compare} =
; DEFINE: %{check} = sed 's/COMPARE/%{compare}/' %s > case.ll && rm -f blockcost.profile \
; DEFINE:   && opt -load-pass-plugin=%plugin -passes=blockcost-instrument case.ll -o case.bc \
; DEFINE:   && clang case.bc %runtime && ./a.out \
; DEFINE:   && llc -load %plugin -pass-remarks-analysis=blockcost \
; DEFINE:          -blockcost-profile=blockcost.profile case.ll 2>&1 | FileCheck %s
; REDEFINE: %{compare} = icmp slt i64 %%i, %%one
; RUN: %{check}
; REDEFINE: %{compare} = icmp uge i64 %%one, %%next
; RUN: %{check}
; REDEFINE: %{compare} = icmp ugt i64 %%next, 9
; RUN: %{check}
; REDEFINE: %{compare} = icmp ult i64 %%next, 2
; RUN: %{check}
; REDEFINE: %{compare} = icmp eq i64 %%i, 4
; RUN: %{check}
; REDEFINE: %{compare} = fcmp olt double %%real, 0.5
; RUN: %{check}
;
; CHECK: remark: {{.*}}choose:
; CHECK: runs a call: 0.10;
; CHECK: remark: {{.*}}main:

target triple = "x86_64-unknown-linux-gnu"

define i64 @choose(i64 %i, i64 %one, i64 %next, ptr %address) noinline {
  %real = sitofp i64 %i to double
  %condition = COMPARE
  %loaded = load i64, ptr %address
  %chosen = select i1 %condition, i64 %loaded, i64 %one
  ret i64 %chosen
}

define i32 @main() {
entry:
  %address = alloca i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  call i64 @choose(i64 %i, i64 1, i64 %next, ptr %address)
  %more = icmp ult i64 %next, 10
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}
