; RUN: split-file %s %t
; RUN: env INPUT=%t/program.ll check-pass link-runtime %s --offload-arch=sm_90 \
; RUN:   --runtime=%t/runtime.ll

; CHECK: @for_host = protected global
; CHECK: define hidden i32 @replaced()
; CHECK-NEXT: ret i32 1
; CHECK-NOT: @unused
; CHECK: define {{.*}} void @called()
; CHECK-NOT: @unused

;--- program.ll
target triple = "nvptx64-nvidia-cuda"

define hidden i32 @replaced() {
  ret i32 1
}

define ptx_kernel void @kernel() {
  call void @called()
  ret void
}

declare void @called()

;--- runtime.ll
target triple = "nvptx64-nvidia-cuda"

@for_host = protected global i32 0

define hidden void @unused() {
  ret void
}

define hidden void @called() {
  ret void
}

define hidden i32 @replaced() {
  ret i32 2
}
