; RUN: check-pass simplify-memory-accesses %s --offload-arch=spirv64
target triple = "spirv64-intel"

; CHECK: alloca [2 x i64]
; CHECK: [[FIELD:%.+]] = getelementptr i8, ptr %local, i64 8
; CHECK: [[NUMBER:%.+]] = ptrtoint ptr addrspace(4) %pointer to i64
; CHECK: store i64 [[NUMBER]], ptr [[FIELD]]
define void @f(ptr addrspace(4) %pointer) {
  %local = alloca { i64, ptr addrspace(4) }, align 8
  %field = getelementptr { i64, ptr addrspace(4) }, ptr %local, i32 0, i32 1
  store ptr addrspace(4) %pointer, ptr %field
  ret void
}
