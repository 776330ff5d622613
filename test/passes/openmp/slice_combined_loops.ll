; For SPIR-V, which a CPU may run, the runtime says what each team has of the loop.
; RUN: check-pass fuse-combined-loops %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @teams(
; CHECK: call i64 @__gantry_team_lower(i64 %[[LAST:.*]])
; CHECK: store i32 %{{.*}}, ptr %lower
; CHECK: call i64 @__gantry_team_upper(i64 %[[LAST]])
; CHECK: store i32 %{{.*}}, ptr %upper
; CHECK: call i32 @__gantry_team_runs(i64 %[[LAST]],
define void @teams(ptr %is_last, ptr %lower, ptr %upper, ptr %stride) {
  %width = call i32 @__kmpc_get_hardware_num_threads_in_block()
  call void @__kmpc_distribute_static_init_4(ptr null, i32 0, i32 91, ptr %is_last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 %width)
  call void @__kmpc_parallel_51(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @threads, ptr null, ptr null, i64 0)
  ret void
}

define void @threads() {
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 33, ptr null, ptr null, ptr null, ptr null, i32 1, i32 1)
  ret void
}

declare i32 @__kmpc_get_hardware_num_threads_in_block()
declare void @__kmpc_distribute_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
declare void @__kmpc_parallel_51(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64)
