; RUN: check-pass finish-symbols %s --offload-arch=spirv64
target triple = "spirv64-intel"

; CHECK: define dso_local spir_kernel void @kernel(i32 %x) {
; CHECK-NEXT: add i32 %x, 1
define weak_odr protected spir_kernel void @kernel(i32 noundef %x) nounwind {
  %sum = add nsw i32 %x, 1
  ret void
}

; CHECK: define internal void @helper()
define void @helper() {
  ret void
}
