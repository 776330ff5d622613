; RUN: check-pass unlist-trapping-kernels %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK: @traps_gantry_needs = {{.*}} zeroinitializer
; CHECK: @sound_gantry_needs = {{.*}} [i32 1, i32 0, i32 0, i32 0, i32 0, i32 1
@traps_gantry_needs = constant [11 x i32] [i32 0, i32 0, i32 0, i32 0, i32 0, i32 1, i32 0, i32 0, i32 0, i32 0, i32 0]
@sound_gantry_needs = constant [11 x i32] [i32 1, i32 0, i32 0, i32 0, i32 0, i32 1, i32 0, i32 0, i32 0, i32 0, i32 0]

define ptx_kernel void @traps() {
  call void @llvm.trap()
  call void @llvm.trap()
  unreachable
}

define ptx_kernel void @sound() {
  ret void
}
