; RUN: check-pass keep-section-bases-generic %s --offload-arch=gfx90a
target datalayout = "p5:32:32-A5"
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @handed_on(
; CHECK: %[[COPY:.+]] = load volatile ptr, ptr addrspace(5)
; CHECK: %[[BASE:.+]] = getelementptr i8, ptr %[[COPY]], i32 -8
; CHECK: store ptr %[[BASE]], ptr %shared
; CHECK: store ptr %within, ptr %shared
define void @handed_on(ptr %shared) {
  %copy = alloca [2 x i32], addrspace(5)
  %before = getelementptr i8, ptr addrspace(5) %copy, i32 -8
  %base = addrspacecast ptr addrspace(5) %before to ptr
  store ptr %base, ptr %shared
  %second = getelementptr i8, ptr addrspace(5) %copy, i32 4
  %within = addrspacecast ptr addrspace(5) %second to ptr
  store ptr %within, ptr %shared
  ret void
}

; CHECK-LABEL: @constant_index(
; CHECK: %element = getelementptr i8, ptr %base, i64 8
define i32 @constant_index(ptr %base) {
  %element = getelementptr inbounds i8, ptr %base, i64 8
  %value = load i32, ptr %element
  ret i32 %value
}
