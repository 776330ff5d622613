; RUN: check-pass generalize-stack-parameters %s --offload-arch=gfx90a
target datalayout = "e-p5:32:32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

@table = addrspace(1) global ptr @called_through_pointer

; CHECK: define internal void @called_through_pointer(ptr addrspace(5) %result)
define internal void @called_through_pointer(ptr addrspace(5) %result) {
  ret void
}

; CHECK-LABEL: define void @caller(
; CHECK: %[[LOCAL:.*]] = addrspacecast ptr addrspace(5) %local to ptr
; CHECK: call void @fills(ptr %[[LOCAL]])
; CHECK: call void @fills(ptr %anywhere)
define void @caller(ptr %anywhere) {
  %local = alloca [2 x i32], addrspace(5)
  call void @fills(ptr addrspace(5) %local)
  %as_stack = addrspacecast ptr %anywhere to ptr addrspace(5)
  call void @fills(ptr addrspace(5) %as_stack)
  ret void
}

; CHECK: define internal void @fills(ptr %[[RESULT:.*]])
; CHECK-NEXT: %second = getelementptr i32, ptr %[[RESULT]], i32 1
; CHECK-NEXT: store i32 7, ptr %second
define internal void @fills(ptr addrspace(5) %result) {
  %second = getelementptr i32, ptr addrspace(5) %result, i32 1
  store i32 7, ptr addrspace(5) %second
  ret void
}
