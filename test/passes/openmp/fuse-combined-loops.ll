; RUN: check-pass fuse-combined-loops %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

%record = type { { i8, i8, i8, i32, i32, i32, i32, i32, i32 } }
@plain_kernel_environment = constant %record { { i8, i8, i8, i32, i32, i32, i32, i32, i32 }
  { i8 0, i8 0, i8 2, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0 } }
@by_team_kernel_environment = constant %record { { i8, i8, i8, i32, i32, i32, i32, i32, i32 }
  { i8 0, i8 0, i8 2, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0 } }
; CHECK: @plain_gantry_needs = {{.*}} [i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 1,
; CHECK-NOT: @by_team_gantry_needs

; CHECK-LABEL: @plain(
; CHECK-NOT: static_init
; CHECK: %[[IS_LAST:.*]] = call i32 @__gantry_team_runs(
; CHECK-NEXT: store i32 %[[IS_LAST]], ptr %is_last
; CHECK: store i32 2147483647, ptr %lower
define ptx_kernel void @plain(ptr %is_last, ptr %lower, ptr %upper, ptr %stride, i32 %threads) {
  %width = call i32 @__kmpc_get_hardware_num_threads_in_block()
  call void @__kmpc_distribute_static_init_4(ptr null, i32 0, i32 91, ptr %is_last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 %width)
  call void @__kmpc_parallel_51(ptr null, i32 0, i32 1, i32 %threads, i32 -1, ptr @fused, ptr null, ptr null, i64 0)
  %first = load i32, ptr %lower
  %step = load i32, ptr %stride
  %next = add i32 %first, %step
  store i32 %next, ptr %lower
  ret void
}

; CHECK-LABEL: define void @fused(
; CHECK-NEXT: @__kmpc_for_static_init_4(ptr null, i32 0, i32 1024,
define void @fused() {
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 33, ptr null, ptr null, ptr null, ptr null, i32 1, i32 1)
  ret void
}

; Teams of different sizes could not agree on a stride.
; CHECK-LABEL: @by_team(
; CHECK: call void @__kmpc_distribute_static_init_4
define ptx_kernel void @by_team(ptr %stride) {
  %width = call i32 @__kmpc_get_hardware_num_threads_in_block()
  call void @__kmpc_distribute_static_init_4(ptr null, i32 0, i32 91, ptr null, ptr null, ptr null, ptr %stride, i32 1, i32 %width)
  %threads = call i32 @omp_get_team_num()
  call void @__kmpc_parallel_51(ptr null, i32 0, i32 1, i32 %threads, i32 -1, ptr @chunked, ptr null, ptr null, i64 0)
  ret void
}

; CHECK-LABEL: define void @chunked(
; CHECK-NEXT: @__kmpc_for_static_init_4(ptr null, i32 0, i32 33,
define void @chunked() {
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 33, ptr null, ptr null, ptr null, ptr null, i32 1, i32 1)
  ret void
}

declare i32 @omp_get_team_num()
declare i32 @__kmpc_get_hardware_num_threads_in_block()
declare void @__kmpc_distribute_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
declare void @__kmpc_parallel_51(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64)
