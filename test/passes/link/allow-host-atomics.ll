; RUN: check-pass allow-host-atomics %s --offload-arch=gfx1100
; An MI300 drops nothing, which is enough for OpenMP.
; RUN: gantry-link --passes=allow-host-atomics --offload-arch=gfx942 %s | FileCheck %s --check-prefix=MI300
; RUN: check-pass allow-host-atomics %s --offload-arch=gfx942 --source=kernels
target triple = "amdgcn-amd-amdhsa"

@table = addrspace(1) global [8 x i32] zeroinitializer

; CHECK: atomicrmw or ptr %anywhere, i32 %value monotonic, align 4{{$}}
; CHECK: %[[NEGATED:.*]] = sub i32 0, %value
; CHECK: atomicrmw add ptr %anywhere, i32 %[[NEGATED]] monotonic, align 4{{$}}
; CHECK: atomicrmw max ptr addrspace(1) %entry, i32 %value monotonic, align 4, !amdgpu.no.remote.memory
; MI300: atomicrmw or ptr %anywhere, i32 %value monotonic, align 4, !amdgpu.no.remote.memory
; MI300: atomicrmw sub ptr %anywhere, i32 %value monotonic, align 4, !amdgpu.no.remote.memory
define amdgpu_kernel void @kernel(ptr %anywhere, i32 %value) {
  atomicrmw or ptr %anywhere, i32 %value monotonic, align 4, !amdgpu.no.remote.memory !0
  atomicrmw sub ptr %anywhere, i32 %value monotonic, align 4, !amdgpu.no.remote.memory !0
  %entry = getelementptr i32, ptr addrspace(1) @table, i32 %value
  atomicrmw max ptr addrspace(1) %entry, i32 %value monotonic, align 4
  ret void
}

!0 = !{}
