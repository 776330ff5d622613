; RUN: check-pass join-chunk-bounds %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)

; CHECK-LABEL: @chunks_of_one(
; CHECK: %[[FIRST:.*]] = load i32, ptr %lower
; CHECK-NEXT: store i32 %[[FIRST]], ptr %upper
; CHECK: store i32 %next_first, ptr %upper
define void @chunks_of_one(ptr %lower, ptr %upper, ptr %stride) {
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 33, ptr null, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 1)
  %first = load i32, ptr %lower
  %step = load i32, ptr %stride
  %next_first = add i32 %first, %step
  store i32 %next_first, ptr %lower
  %last = load i32, ptr %upper
  %next_last = add i32 %last, %step
  store i32 %next_last, ptr %upper
  ret void
}

; CHECK-LABEL: @chunks_of_two(
; CHECK-NOT: ptr %upper, align
; CHECK: %first = load
; CHECK: store i32 %next_last, ptr %upper
define void @chunks_of_two(ptr %lower, ptr %upper, ptr %stride) {
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 33, ptr null, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 2)
  %first = load i32, ptr %lower
  %step = load i32, ptr %stride
  %next_first = add i32 %first, %step
  store i32 %next_first, ptr %lower
  %last = load i32, ptr %upper
  %next_last = add i32 %last, %step
  store i32 %next_last, ptr %upper
  ret void
}
