; RUN: check-pass keep-only-exports %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

; CHECK: @for_host = weak_odr global
; CHECK: @_ZTV5Shape = internal constant
@for_host = linkonce_odr global i32 0
@_ZTV5Shape = constant i32 0

; CHECK: define spir_kernel void @kernel()
define spir_kernel void @kernel() {
  ret void
}

; CHECK: define internal void @helper()
define void @helper() {
  ret void
}
