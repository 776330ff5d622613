; RUN: check-pass divide-by-multiplying %s --offload-arch=gfx90a
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @three_counters(
; CHECK-COUNT-2: fdiv afn float
; CHECK: loop:
; CHECK: br i1 {{.*}} !prof
; CHECK-NOT: div
; CHECK: br label
; CHECK-COUNT-2: sdiv i64
; CHECK-NOT: !prof
; CHECK: ret void
define void @three_counters(ptr %out, i64 %plane, i64 %row, i64 %end) {
entry:
  br label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %loop ]
  %z = sdiv i64 %index, %plane
  %planes = mul i64 %z, %plane
  %rest = sub i64 %index, %planes
  %y = sdiv i64 %rest, %row
  store volatile i64 %z, ptr %out
  store volatile i64 %y, ptr %out
  %next = add i64 %index, 1
  %again = icmp ult i64 %next, %end
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @changing_divisor(
; CHECK-NOT: fdiv
; CHECK: ret void
define void @changing_divisor(ptr %out, i64 %end) {
entry:
  br label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %loop ]
  %divisor = load i64, ptr %out
  %quotient = udiv i64 %index, %divisor
  store i64 %quotient, ptr %out
  %next = add i64 %index, 1
  %again = icmp ult i64 %next, %end
  br i1 %again, label %loop, label %done
done:
  ret void
}
