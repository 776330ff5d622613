; A bound that the team shares is narrowed by thread 0 alone. Any other by each thread.
; RUN: check-pass choose-modes %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

%record = type { { i8, i8, i8, i32, i32, i32, i32, i32, i32 } }
@loops_kernel_environment = constant %record { { i8, i8, i8, i32, i32, i32, i32, i32, i32 }
  { i8 0, i8 0, i8 1, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0 } }

; CHECK-LABEL: define ptx_kernel void @loops(
; CHECK-NOT: @__gantry_is_first_thread()
; CHECK: @__kmpc_distribute_static_init_4({{.*}} ptr %own)
; CHECK: @__gantry_is_first_thread()
; CHECK: @__kmpc_distribute_static_init_4({{.*}}@gantry_local
define ptx_kernel void @loops(ptr %launch) {
  %own = alloca i32
  %shared = alloca i32
  call void @__kmpc_distribute_static_init_4(ptr null, ptr %own)
  call void @__kmpc_distribute_static_init_4(ptr null, ptr %shared)
  call void @region(i32 4, ptr %shared)
  ret void
}

define internal void @region(i32 %size, ptr %shared) noinline "gantry-region" {
  ret void
}

declare void @__kmpc_distribute_static_init_4(ptr, ptr)
