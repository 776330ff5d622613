; RUN: check-pass widen-odd-integers %s --offload-arch=spirv64
target triple = "spirv64-intel"

; CHECK-NOT: i24
; CHECK: [[SUM:%.+]] = add i32
; CHECK: and i32 [[SUM]], 16777215
; CHECK-NOT: i24
define i32 @f(i32 %x) {
  %narrow = trunc i32 %x to i24
  %sum = add i24 %narrow, 1
  %wide = zext i24 %sum to i32
  ret i32 %wide
}
