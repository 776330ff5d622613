; RUN: check-pass align-allocated-locals %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

@mark = private constant [17 x i8] c"gantry.allocated\00"

; CHECK-LABEL: @declares(
; CHECK: store ptr null, ptr %[[BLOCK:.+]],
; CHECK: %[[PLACE:.+]] = call ptr @__gantry_align_local(ptr %[[BLOCK]], ptr %{{.+}}, i64 12)
; CHECK-NEXT: store i32 1, ptr %[[PLACE]]
; CHECK-NEXT: %[[LAST:.+]] = load ptr, ptr %[[BLOCK]]
; CHECK-NEXT: call void @__gantry_release_local(ptr %[[LAST]])
define void @declares() {
  %cells = alloca [3 x i32]
  %allocator = call i64 @omp_init_allocator(i64 0, i32 0, ptr null)
  call void @llvm.var.annotation(ptr %cells, ptr @mark, ptr null, i32 0, ptr null)
  store i32 1, ptr %cells
  ret void
}

; Moving either local erases what follows the other one's mark.
; CHECK-LABEL: @declares_two(
; CHECK: %[[FIRST:.+]] = call ptr @__gantry_align_local({{.+}}, i64 4)
; CHECK-NEXT: %[[SECOND:.+]] = call ptr @__gantry_align_local({{.+}}, i64 8)
; CHECK-NEXT: store ptr %[[FIRST]], ptr %[[SECOND]]
define void @declares_two() {
  %first = alloca i32
  %second = alloca ptr
  call void @llvm.lifetime.start(ptr %first)
  call void @llvm.var.annotation(ptr %first, ptr @mark, ptr null, i32 0, ptr null)
  call void @llvm.lifetime.start(ptr %second)
  call void @llvm.var.annotation(ptr %second, ptr @mark, ptr null, i32 0, ptr null)
  call void @llvm.lifetime.end(ptr %first)
  store ptr %first, ptr %second
  ret void
}

declare i64 @omp_init_allocator(i64, i32, ptr)
