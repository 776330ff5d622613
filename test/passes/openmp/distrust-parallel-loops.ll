; RUN: check-pass distrust-parallel-loops %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK-NOT: llvm.loop.parallel_accesses
; CHECK: llvm.loop.vectorize.enable
; CHECK-NOT: llvm.loop.parallel_accesses
define void @f(i1 %again) {
  br label %loop
loop:
  br i1 %again, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

!0 = distinct !{!0, !1, !2}
!1 = !{!"llvm.loop.parallel_accesses", !3}
!2 = !{!"llvm.loop.vectorize.enable", i1 true}
!3 = distinct !{}
