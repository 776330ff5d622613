; RUN: check-pass inline-callback-callers %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

define void @fork(ptr %body) "gantry-runtime" {
  call void %body()
  ret void
}

define void @of_the_program(ptr %function) {
  call void %function()
  ret void
}

; CHECK-LABEL: @kernel(
; CHECK-NEXT: call void %pointer()
; CHECK-NEXT: call void @of_the_program(
define spir_kernel void @kernel(ptr %pointer) {
  call void @fork(ptr %pointer)
  call void @of_the_program(ptr %pointer)
  ret void
}
