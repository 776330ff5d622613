; RUN: check-pass open-kernels %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @kernel(
; CHECK-NEXT: call void @use(i32 -1, i32 0)
; CHECK-NEXT: ret void
define ptx_kernel void @kernel() {
  %role = call i32 @__kmpc_target_init(ptr null, ptr null)
  %thread = call i32 @__kmpc_global_thread_num(ptr null)
  call void @use(i32 %role, i32 %thread)
  ret void
}

; CHECK: define void @outlined_debug__(ptr %shared) {
define void @outlined_debug__(ptr noalias %shared) norecurse {
  ret void
}

; CHECK: define void @programs(ptr noalias %own)
define void @programs(ptr noalias %own) {
  ret void
}

declare void @use(i32, i32)
declare i32 @__kmpc_target_init(ptr, ptr)
declare i32 @__kmpc_global_thread_num(ptr)
