; RUN: check-pass lower-pointer-phis %s --offload-arch=spirv64
target triple = "spirv64-intel"

; CHECK: %[[GIVEN:.*]] = ptrtoint ptr addrspace(4) %given to i64
; CHECK: phi i64 [ 0, %entry ], [ %[[GIVEN]], %other ]
; CHECK-NEXT: inttoptr
define ptr addrspace(4) @choose(i1 %which, ptr addrspace(4) %given) {
entry:
  br i1 %which, label %other, label %end
other:
  br label %end
end:
  %chosen = phi ptr addrspace(4) [ poison, %entry ], [ %given, %other ]
  ret ptr addrspace(4) %chosen
}
