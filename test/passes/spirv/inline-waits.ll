; RUN: check-pass inline-waits %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

define void @barrier() {
  call void @__gantry_wait(i32 2)
  ret void
}

define void @plain() {
  ret void
}

; CHECK-LABEL: @kernel(
; CHECK-NEXT: call void @__gantry_wait(i32 2)
; CHECK-NEXT: call void @plain()
define spir_kernel void @kernel() {
  call void @barrier()
  call void @plain()
  ret void
}

declare void @__gantry_wait(i32)
