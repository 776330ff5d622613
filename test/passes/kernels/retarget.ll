; RUN: check-pass retarget %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

; CHECK: target triple = "spirv64-intel"
; CHECK-NOT: "target-cpu"
define void @f() "target-cpu"="sm_70" {
  ret void
}
