; RUN: check-pass fix-teams-loops %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK: define ptx_kernel void @steps_only_its_bounds({{.*}}) #[[SPREAD:[0-9]+]]
; CHECK: @__kmpc_distribute_static_init_4({{.*}}, i32 1, i32 0)
define ptx_kernel void @steps_only_its_bounds(ptr %stride, i32 %low, i32 %high) {
  %width = call i32 @__kmpc_get_hardware_num_threads_in_block()
  call void @__kmpc_distribute_static_init_4(ptr null, i32 0, i32 91, ptr null, ptr null, ptr null, ptr %stride, i32 1, i32 %width)
  %step = load i32, ptr %stride
  %next_low = add i32 %low, %step
  %next_high = add i32 %high, %step
  ret void
}

; CHECK: define ptx_kernel void @steps_its_index_too({{.*}}) {
; CHECK: @__kmpc_distribute_static_init_4({{.*}}, i32 1, i32 %width)
define ptx_kernel void @steps_its_index_too(ptr %stride, i32 %low, i32 %high, i32 %index) {
  %width = call i32 @__kmpc_get_hardware_num_threads_in_block()
  call void @__kmpc_distribute_static_init_4(ptr null, i32 0, i32 91, ptr null, ptr null, ptr null, ptr %stride, i32 1, i32 %width)
  %step = load i32, ptr %stride
  %next_index = add i32 %index, %step
  %next_low = add i32 %low, %step
  %next_high = add i32 %high, %step
  ret void
}

; CHECK: define ptx_kernel void @has_its_own_chunk({{.*}}) {
; CHECK: @__kmpc_distribute_static_init_4({{.*}}, i32 1, i32 7)
define ptx_kernel void @has_its_own_chunk(ptr %stride, i32 %low, i32 %high) {
  call void @__kmpc_distribute_static_init_4(ptr null, i32 0, i32 91, ptr null, ptr null, ptr null, ptr %stride, i32 1, i32 7)
  %step = load i32, ptr %stride
  %next_low = add i32 %low, %step
  %next_high = add i32 %high, %step
  ret void
}

declare i32 @__kmpc_get_hardware_num_threads_in_block()
declare void @__kmpc_distribute_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)

; CHECK: attributes #[[SPREAD]] = { "gantry-may-spread" }
