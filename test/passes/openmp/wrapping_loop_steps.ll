; For SPIR-V, a step may wrap if the loop's own test then fails.
; RUN: check-pass saturate-loop-steps %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

; CHECK: %next = add i32 %from, %step
; CHECK-NEXT: store i32 %next, ptr %index
define i1 @combined(ptr %index, ptr %stride, i64 %last) {
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 1024, ptr null, ptr null, ptr null, ptr %stride, i32 1, i32 1)
  %from = load i32, ptr %index
  %step = load i32, ptr %stride
  %next = add nsw i32 %from, %step
  store i32 %next, ptr %index
  %now = load i32, ptr %index
  %wide = sext i32 %now to i64
  %goes_on = icmp ule i64 %wide, %last
  ret i1 %goes_on
}

declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
