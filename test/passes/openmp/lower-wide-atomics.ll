; RUN: check-pass lower-wide-atomics %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @wide(
; CHECK: call void @__atomic_load(i64 16, ptr %at,
; CHECK: add i128
; CHECK: call i1 @__gantry_try_atomic_update(i64 16, ptr %at,
define i128 @wide(ptr %at) {
  %old = atomicrmw add ptr %at, i128 1 monotonic, align 16
  ret i128 %old
}

; A swap that is not retried must not fail for a busy lock.
; CHECK-LABEL: @one_swap(
; CHECK: call i1 @__atomic_compare_exchange(i64 16, ptr %at,
define void @one_swap(ptr %at) {
  cmpxchg ptr %at, i128 0, i128 1 monotonic monotonic, align 16
  ret void
}

; CHECK-LABEL: @by_alignment(
; CHECK: call void @__atomic_store(i64 8, ptr %at,
; CHECK: store atomic i64 2, ptr %at monotonic, align 8
define void @by_alignment(ptr %at) {
  store atomic i64 1, ptr %at monotonic, align 4
  store atomic i64 2, ptr %at monotonic, align 8
  ret void
}
