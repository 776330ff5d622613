; RUN: check-pass adopt-spirv-conventions %s --offload-arch=spirv64
target triple = "spirv64-intel"

; CHECK: define spir_kernel void @kernel(
; CHECK: call addrspace(9) float @llvm.fabs.f32(
define ptx_kernel void @kernel(ptr %value) addrspace(0) {
  %old = load float, ptr %value
  %new = call addrspace(0) float @llvm.fabs.f32(float %old)
  store float %new, ptr %value
  ret void
}

declare float @llvm.fabs.f32(float) addrspace(0)
