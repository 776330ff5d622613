; RUN: split-file %s %t
; RUN: env INPUT=%t/program.ll check-pass internalize-program %s --offload-arch=sm_90 \
; RUN:   --runtime=%t/runtime.ll

; The runtime must still see the program's own `malloc`.
; CHECK: define internal void @helper()
; CHECK: define hidden ptr @malloc(
; CHECK: define protected ptx_kernel void @kernel()

;--- program.ll
target triple = "nvptx64-nvidia-cuda"

define hidden void @helper() {
  ret void
}

define hidden ptr @malloc(i64 %bytes) {
  ret ptr null
}

define protected ptx_kernel void @kernel() {
  ret void
}

;--- runtime.ll
target triple = "nvptx64-nvidia-cuda"

define weak hidden ptr @malloc(i64 %bytes) {
  ret ptr null
}
