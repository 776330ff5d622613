; RUN: check-pass split-record-phis %s --offload-arch=spirv64
target triple = "spirv64-intel"

; CHECK: phi float [ 0.000000e+00, %entry ]
; CHECK-NEXT: phi i32 [ 0, %entry ]
; CHECK-NOT: phi
define { float, i32 } @f(i1 %again, ptr %source) {
entry:
  br label %loop
loop:
  %last = phi { float, i32 } [ zeroinitializer, %entry ], [ %next, %loop ]
  %next = load { float, i32 }, ptr %source
  br i1 %again, label %loop, label %end
end:
  ret { float, i32 } %last
}
