; RUN: check-pass fix-flang-kernels %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; The store is serial code, so the SPMD kernel (mode 2) becomes generic (mode 1).
; CHECK: @environment = constant {{.*}} { i8 1, i8 0, i8 1 }
@environment = constant { { i8, i8, i8 } } { { i8, i8, i8 } { i8 0, i8 0, i8 2 } }

; CHECK-LABEL: define ptx_kernel void @kernel(
; CHECK: [[SHARED:%.+]] = call align 16 ptr @__kmpc_alloc_shared(i64 4)
; CHECK: call void @__kmpc_parallel_60({{.*}} ptr @kernel.body, ptr @kernel.body_wrapper,
; CHECK: call void @__kmpc_free_shared(ptr [[SHARED]], i64 4)
define ptx_kernel void @kernel(ptr %out) {
  %local = alloca i32
  %thread = call i32 @__kmpc_target_init(ptr @environment, ptr null)
  store i32 1, ptr %out
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @kernel.body, ptr null, ptr %local)
  ret void
}

define internal void @kernel.body(ptr %thread, ptr %bound, ptr %shared) {
  ret void
}

; A region in a procedure gets a team only in an SPMD kernel.
; CHECK-LABEL: define void @procedure(
; CHECK: call i8 @__kmpc_is_spmd_exec_mode()
; CHECK: [[CONDITION:%.+]] = select i1 {{.*}}, i32 1, i32 0
; CHECK: call void @__kmpc_parallel_60(ptr null, i32 0, i32 [[CONDITION]],
define void @procedure() {
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @kernel.body, ptr null, ptr null)
  ret void
}

declare i32 @__kmpc_target_init(ptr, ptr)
declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr)
