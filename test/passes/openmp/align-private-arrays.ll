; RUN: check-pass align-private-arrays %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK: %array = alloca [16 x double], align 16
; CHECK: %pair = alloca [2 x float], align 4
define ptx_kernel void @kernel() {
  %array = alloca [16 x double], align 8
  %pair = alloca [2 x float], align 4
  ret void
}
