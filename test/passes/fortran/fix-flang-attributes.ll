; RUN: check-pass fix-flang-attributes %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK: define hidden void @procedure() #[[FIXED:[0-9]+]]
; CHECK: attributes #[[FIXED]] = { convergent }
define void @procedure() nosync {
  ret void
}
