; A chain of multiplies, which takes three cycles an iteration on every table.
target triple = "x86_64-unknown-linux-gnu"

define i64 @product(ptr %values, i64 %count) {
entry:
  %none = icmp slt i64 %count, 1
  br i1 %none, label %exit, label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %so_far = phi i64 [ 1, %entry ], [ %times, %loop ]
  %address = getelementptr i64, ptr %values, i64 %i
  %value = load i64, ptr %address
  %times = mul i64 %so_far, %value
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop

exit:
  %result = phi i64 [ 1, %entry ], [ %times, %loop ]
  ret i64 %result
}
