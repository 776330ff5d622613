; RUN: check-pass open-kernels %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @kernel(
; CHECK: %[[FIXED:.+]] = alloca [12 x i8], align 16
; CHECK-NOT: @__kmpc
; CHECK: %[[STACK:.+]] = call ptr @llvm.stacksave
; CHECK: %[[VARIABLE:.+]] = alloca i8, i64 %bytes
; CHECK: call void @use(i32 -1, i32 0, ptr %[[FIXED]], ptr %[[VARIABLE]])
; CHECK-NEXT: call void @llvm.stackrestore.p0(ptr %[[STACK]])
; CHECK-NEXT: ret void
define ptx_kernel void @kernel(i64 %bytes) {
  %role = call i32 @__kmpc_target_init(ptr null, ptr null)
  %thread = call i32 @__kmpc_global_thread_num(ptr null)
  %fixed = call align 16 ptr @__kmpc_alloc_shared(i64 12)
  %variable = call ptr @__kmpc_alloc_shared(i64 %bytes)
  call void @use(i32 %role, i32 %thread, ptr %fixed, ptr %variable)
  call void @__kmpc_free_shared(ptr %variable, i64 %bytes)
  call void @__kmpc_free_shared(ptr %fixed, i64 12)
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

declare void @use(i32, i32, ptr, ptr)
declare i32 @__kmpc_target_init(ptr, ptr)
declare i32 @__kmpc_global_thread_num(ptr)
declare ptr @__kmpc_alloc_shared(i64)
declare void @__kmpc_free_shared(ptr, i64)
