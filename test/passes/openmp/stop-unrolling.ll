; RUN: check-pass stop-unrolling %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK-DAG: llvm.loop.mustprogress
; CHECK-DAG: llvm.loop.unroll.disable
define void @f(i1 %again) {
  br label %loop
loop:
  br i1 %again, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
