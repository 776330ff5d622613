; RUN: check-pass assign-address-spaces %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

; CHECK: target triple = "spirv64v1.3-intel"
; CHECK: @data = addrspace(1) global i32 0
@data = global i32 0

; CHECK: define spir_kernel void @kernel(i64 [[ADDRESS:%.+]])
; CHECK: inttoptr i64 [[ADDRESS]] to ptr addrspace(1)
; CHECK: call spir_func void @f(ptr addrspace(4)
define spir_kernel void @kernel(ptr %pointer) {
  call void @f(ptr %pointer)
  ret void
}

declare void @f(ptr)

; A local may follow other instructions.
; CHECK-LABEL: define spir_func void @late_local(
; CHECK: [[LOCAL:%.+]] = alloca i64
; CHECK: addrspacecast ptr [[LOCAL]] to ptr addrspace(4)
define void @late_local(ptr %pointer) {
  call void @f(ptr %pointer)
  %local = alloca i64
  call void @f(ptr %local)
  ret void
}
