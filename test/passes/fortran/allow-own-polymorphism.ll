; RUN: check-pass allow-own-polymorphism %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @given_some(
; CHECK-NEXT: call void @asks_of_mapped()
define ptx_kernel void @given_some() "gantry-polymorphic" {
  call void @asks_of_mapped()
  ret void
}

; CHECK-LABEL: @given_none(
; CHECK-NEXT: ret void
define ptx_kernel void @given_none() {
  call void @asks_of_own()
  ret void
}

declare void @asks_of_mapped() "gantry-polymorphic"
declare void @asks_of_own() "gantry-polymorphic"
