; RUN: check-pass mark-starts %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

@region_kernel_environment = constant { { i8, i8, i8 } } zeroinitializer
; CHECK: @region_gantry_needs = weak_odr protected constant [{{[0-9]+}} x i32] [i32 0, i32 0, i32 0, i32 0, i32 1,
; CHECK-NOT: @bare_gantry_needs

; CHECK-LABEL: define ptx_kernel void @bare(ptr %out)
define ptx_kernel void @bare(ptr %out) {
  ret void
}

; CHECK: define ptx_kernel void @region(ptr %0, ptr %1, i64 [[MARK:%[0-9]+]])
; CHECK-DAG: @llvm.nvvm.read.ptx.sreg.tid.x()
; CHECK-DAG: @llvm.nvvm.read.ptx.sreg.ctaid.x()
; CHECK-DAG: icmp ne i64 [[MARK]], 0
; CHECK: %late = alloca
; CHECK-NEXT: br i1
; CHECK-DAG: and i64 [[MARK]], -256
; CHECK-DAG: [[NUMBER:%[0-9]+]] = trunc i64 [[MARK]] to i8
; CHECK: store volatile i8 [[NUMBER]], ptr addrspace(1)
; CHECK: store i32 1, ptr %1
define ptx_kernel void @region(ptr %launch, ptr %out) {
  store i32 1, ptr %out
  %late = alloca i32
  ret void
}
