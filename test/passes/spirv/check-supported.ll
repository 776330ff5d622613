; RUN: check-pass check-supported %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

; CHECK: gantry-link: error: undefined symbol 'area(double)', used by 'kernel'
define spir_kernel void @kernel() {
  call void @__gantry_wait(i32 1)
  call void @_Z4aread(double 1.0)
  ret void
}

declare void @__gantry_wait(i32)
declare void @_Z4aread(double)
