; RUN: check-pass drop-vectorization-hints %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

; CHECK-NOT: llvm.loop.vectorize
; CHECK: llvm.loop.mustprogress
; CHECK-NOT: llvm.loop.vectorize
define void @f(i1 %again) {
  br label %loop
loop:
  br i1 %again, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

!0 = distinct !{!0, !1, !2}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
!2 = !{!"llvm.loop.mustprogress"}
