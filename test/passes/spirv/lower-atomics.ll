; RUN: check-pass lower-atomics %s --offload-arch=spirv64
target triple = "spirv64-intel"

; The scope is 0, all devices. The semantics are acquire, of work-group and global memory.
; CHECK: __spirv_AtomicIAdd{{.*}}(ptr addrspace(1) %shared, i32 0, i32 770, i32 1)
; CHECK: __spirv_AtomicCompareExchange
; CHECK: __spirv_MemoryBarrier
; CHECK: load i32, ptr %private
; CHECK-NOT: atomicrmw
define void @f(ptr addrspace(1) %shared, ptr %private) {
  %a = atomicrmw add ptr addrspace(1) %shared, i32 1 acquire
  %b = atomicrmw fadd ptr addrspace(1) %shared, float 1.0 monotonic
  fence seq_cst
  %c = atomicrmw add ptr %private, i32 1 monotonic
  ret void
}
