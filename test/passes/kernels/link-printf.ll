; RUN: split-file %s %t
; RUN: env INPUT=%t/program.ll check-pass link-printf %s --offload-arch=sm_90 \
; RUN:   --runtime=%t/runtime.ll

; CHECK: call i32 @__gantry_printf(
; CHECK: declare ptr @malloc(i64)
; CHECK: define internal i32 @__gantry_printf(

;--- program.ll
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @kernel() {
  %block = call ptr @malloc(i64 1)
  %count = call i32 @vprintf(ptr %block, ptr null)
  ret void
}

declare ptr @malloc(i64)
declare i32 @vprintf(ptr, ptr)

;--- runtime.ll
target triple = "nvptx64-nvidia-cuda"

define i32 @vprintf(ptr %format, ptr %arguments) {
  ret i32 0
}

define ptr @malloc(i64 %bytes) {
  ret ptr null
}
