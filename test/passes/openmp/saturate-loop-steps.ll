; RUN: check-pass saturate-loop-steps %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @signed(
; CHECK: %[[SUM:.+]] = add i32 %low, %step
; CHECK: call i32 @llvm.umin.i32(i32 %[[SUM]], i32 2147483647)
define i32 @signed(ptr %stride, i32 %low) {
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 91, ptr null, ptr null, ptr null, ptr %stride, i32 1, i32 1)
  %step = load i32, ptr %stride
  %next = add nsw i32 %low, %step
  ret i32 %next
}

; CHECK-LABEL: @unsigned(
; CHECK: %[[NEXT:.+]] = call i32 @llvm.uadd.sat.i32(i32 %low, i32 %step)
; CHECK: %sum = add i32 %[[NEXT]], %term
define i32 @unsigned(ptr %stride, i32 %low, ptr %data) {
  call void @__kmpc_distribute_static_init_4u(ptr null, i32 0, i32 91, ptr null, ptr null, ptr null, ptr %stride, i32 1, i32 1)
  %step = load i32, ptr %stride
  %next = add i32 %low, %step
  %term = load i32, ptr %data
  %sum = add i32 %next, %term
  ret i32 %sum
}

declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
declare void @__kmpc_distribute_static_init_4u(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
