; RUN: check-pass share-lastprivates %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

; CHECK: @lastprivate = internal addrspace(3) global [4 x i8] undef
; CHECK-LABEL: @spmd_loop(
; CHECK-NOT: call {{.*}}_shared(
; CHECK: store i32 1, ptr addrspacecast (ptr addrspace(3) @lastprivate to ptr)
; CHECK-NOT: call {{.*}}_shared(
define void @spmd_loop() {
  %copy = call ptr @__kmpc_alloc_shared(i64 4)
  call void @__kmpc_distribute_static_init_4()
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr null, ptr null)
  store i32 1, ptr %copy
  call void @__kmpc_free_shared(ptr %copy, i64 4)
  ret void
}

; CHECK-LABEL: @no_loop(
; CHECK: call ptr @__kmpc_alloc_shared(
define void @no_loop() {
  %copy = call ptr @__kmpc_alloc_shared(i64 4)
  ret void
}

declare ptr @__kmpc_alloc_shared(i64)
declare void @__kmpc_free_shared(ptr, i64)
declare void @__kmpc_distribute_static_init_4()
declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr)
