; RUN: check-pass guard-host-atomics %s --offload-arch=spirv64
target triple = "spirv64-intel"

; The lock is taken and released within one turn of the loop.
; CHECK-LABEL: @update(
; CHECK: call spir_func i64 @__gantry_lock_for(
; CHECK: [[HELD:%.*]] = atomicrmw xchg ptr addrspace(1) [[LOCK:%.*]], i32 1
; CHECK: [[OLD:%.*]] = load volatile i64, ptr addrspace(4) %p
; CHECK-NEXT: [[NEW:%.*]] = add i64 [[OLD]], 7
; CHECK-NEXT: store volatile i64 [[NEW]], ptr addrspace(4) %p
; CHECK-NEXT: fence seq_cst
; CHECK-NEXT: atomicrmw xchg ptr addrspace(1) [[LOCK]], i32 0
; CHECK: phi i32 [ {{.*}} ], [ [[HELD]],
; CHECK: atomicrmw add ptr addrspace(4) %p, i64 7
define spir_func i64 @update(ptr addrspace(4) %p) {
  %old = atomicrmw add ptr addrspace(4) %p, i64 7 monotonic
  ret i64 %old
}

; CHECK-LABEL: @load(
; CHECK-NOT: xchg
; CHECK: load volatile i32
; CHECK-NOT: xchg
; CHECK: load atomic i32
define spir_func i32 @load(ptr addrspace(1) %p) {
  %value = load atomic i32, ptr addrspace(1) %p acquire, align 4
  ret i32 %value
}

; CHECK-LABEL: @in_the_work_group(
; CHECK-NEXT: atomicrmw add
; CHECK-NEXT: ret void
define spir_func void @in_the_work_group(ptr addrspace(3) %p) {
  atomicrmw add ptr addrspace(3) %p, i32 1 monotonic
  ret void
}

declare spir_func i64 @__gantry_lock_for(i64)
