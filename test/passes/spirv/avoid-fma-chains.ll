; RUN: check-pass avoid-fma-chains %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @combined(
; CHECK: %[[PRODUCT:.*]] = fmul double %x, %y
; CHECK-NEXT: fadd double %[[PRODUCT]], %sum
define spir_kernel void @combined(double %x, double %y, i1 %again) "gantry-one-loop" {
entry:
  br label %loop
loop:
  %sum = phi double [ 0.0, %entry ], [ %next, %loop ]
  %next = call double @llvm.fmuladd.f64(double %x, double %y, double %sum)
  br i1 %again, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @other(
; CHECK: call double @llvm.fmuladd
define spir_kernel void @other(double %x, double %y, i1 %again) {
entry:
  br label %loop
loop:
  %sum = phi double [ 0.0, %entry ], [ %next, %loop ]
  %next = call double @llvm.fmuladd.f64(double %x, double %y, double %sum)
  br i1 %again, label %loop, label %end
end:
  ret void
}
