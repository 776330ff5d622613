; RUN: check-pass move-locals-to-heap %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @by_size(
; CHECK: %[[LARGE:.+]] = call ptr @__gantry_push_local({{.*}}, i64 200000, i64 8)
; CHECK: call void @use(ptr %small, ptr %[[LARGE]])
; CHECK-NEXT: call void @__gantry_pop_locals({{.*}}, i32 0)
define void @by_size() {
  %small = alloca [1000 x i8]
  %large = alloca [200000 x i8], align 8
  call void @use(ptr %small, ptr %large)
  ret void
}

; CHECK-LABEL: @variable_length(
; CHECK: call i32 @__gantry_count_locals(
; CHECK: %[[BYTES:.+]] = mul i64 %length, 4
; CHECK: call ptr @__gantry_push_local({{.*}}, i64 %[[BYTES]], i64 4)
; CHECK: call void @use(
; CHECK: call void @__gantry_pop_locals({{.*}}, i32 %
define void @variable_length(i64 %length) {
  %stack = call ptr @llvm.stacksave()
  %array = alloca i32, i64 %length
  call void @use(ptr %array, ptr null)
  call void @llvm.stackrestore(ptr %stack)
  ret void
}

; CHECK-LABEL: @shown_to_the_team(
; CHECK: %[[LOCAL:.+]] = call ptr @__gantry_push_local({{.*}}, i64 4, i64 4)
; CHECK: store ptr %[[LOCAL]], ptr %board
define void @shown_to_the_team(ptr %board) "gantry-region" {
  %local = alloca i32
  store ptr %local, ptr %board
  call void @__kmpc_barrier(ptr null, i32 0)
  ret void
}

; CHECK: "gantry-heap-bytes"="200000"
declare void @use(ptr, ptr)
declare void @__kmpc_barrier(ptr, i32)
