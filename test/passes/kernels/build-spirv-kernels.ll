; RUN: check-pass build-spirv-kernels %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

; CHECK: define internal void @kernel.body(i1 %flag, i128 %wide)
; CHECK: define spir_kernel void @kernel(i8 %0, ptr byval(i128) %1)
; CHECK: call void @kernel.body(
define ptx_kernel void @kernel(i1 %flag, i128 %wide) {
  ret void
}
