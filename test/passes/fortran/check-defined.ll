; RUN: check-pass check-defined %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

declare void @unused() "gantry-if-undefined"="a.f90:1: nothing needs this"
declare void @missing() "gantry-if-undefined"="a.f90:2: the device lacks this"

; CHECK: gantry-link: error: a.f90:2: the device lacks this
define ptx_kernel void @kernel() {
  call void @missing()
  ret void
}
