; RUN: check-pass choose-exports %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK-NOT: __gantry_name_0
; CHECK: @named = protected externally_initialized global i32 1
; CHECK: @other = internal global i32 2
; CHECK-NOT: __gantry_name_0
@__gantry_name_0 = global ptr @named
@named = internal constant i32 1
@other = global i32 2

; CHECK: define protected ptx_kernel void @kernel()
define linkonce_odr ptx_kernel void @kernel() {
  ret void
}

; CHECK: define internal void @helper()
define void @helper() {
  ret void
}
