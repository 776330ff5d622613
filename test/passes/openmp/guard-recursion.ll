; RUN: check-pass guard-recursion %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK-NOT: @flat_gantry_needs
; CHECK: @deep_gantry_needs = {{.*}} [i32 0, i32 16416, i32 0, i32 0,
; CHECK-NOT: @flat_gantry_needs

; CHECK-LABEL: define void @recurses(
; CHECK: call void @__gantry_check_stack(i32 528)
define void @recurses() {
  %local = alloca [16 x i8]
  call void @recurses()
  call void @leaf()
  ret void
}

; CHECK-NOT: call void @__gantry_check_stack
define void @leaf() {
  ret void
}

define ptx_kernel void @deep() {
  call void @recurses()
  ret void
}

define ptx_kernel void @flat() {
  call void @leaf()
  ret void
}
