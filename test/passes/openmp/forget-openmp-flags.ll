; RUN: check-pass forget-openmp-flags %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK-NOT: !"openmp
; CHECK: !"wchar_size"
; CHECK-NOT: !"openmp
!llvm.module.flags = !{!0, !1, !2}
!0 = !{i32 7, !"openmp", i32 51}
!1 = !{i32 1, !"wchar_size", i32 4}
!2 = !{i32 7, !"openmp-device", i32 51}
