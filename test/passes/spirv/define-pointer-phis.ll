; RUN: check-pass define-pointer-phis %s --offload-arch=spirv64
target triple = "spirv64-intel"

; CHECK: %[[OWN:.*]] = inttoptr i64 0 to ptr addrspace(4)
; CHECK: phi ptr addrspace(4) [ %[[OWN]], %entry ], [ %given, %other ]
define ptr addrspace(4) @choose(i1 %which, ptr addrspace(4) %given) {
entry:
  br i1 %which, label %other, label %end
other:
  br label %end
end:
  %chosen = phi ptr addrspace(4) [ poison, %entry ], [ %given, %other ]
  ret ptr addrspace(4) %chosen
}
