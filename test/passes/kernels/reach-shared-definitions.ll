; RUN: check-pass reach-shared-definitions %s --offload-arch=sm_90 --for-library
target triple = "nvptx64-nvidia-cuda"

; CHECK: @managed = {{.*}} ptr addrspace(1) @managed.managed
; CHECK: @"inline$address" = addrspace(1) externally_initialized global ptr addrspace(1) @inline
; CHECK-NEXT: @__gantry_shared_variables = {{.*}} c"inline\0Atable\0A"
@managed = addrspace(1) externally_initialized global ptr addrspace(1) null
@managed.managed = addrspace(1) externally_initialized global i32 4
@inline = linkonce_odr addrspace(1) externally_initialized global [2 x i32] zeroinitializer
@plain = addrspace(1) externally_initialized global i32 0
@table = linkonce_odr addrspace(4) externally_initialized global i32 0

; CHECK: [[START:%.*]] = load ptr addrspace(1), ptr addrspace(1) @"inline$address"
; CHECK: getelementptr {{.*}} [[START]], i64 4
; CHECK: store i32 3, ptr addrspace(1) @plain
define ptx_kernel void @kernel() {
  store i32 2, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @inline, i64 4)
  store i32 3, ptr addrspace(1) @plain
  ret void
}
