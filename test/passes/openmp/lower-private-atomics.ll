; RUN: check-pass lower-private-atomics %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @on_the_stack(
; CHECK-NOT: atomicrmw
; CHECK: store i32 %{{.*}}, ptr %local
define void @on_the_stack() {
  %local = alloca i32
  atomicrmw add ptr %local, i32 1 monotonic
  ret void
}

; CHECK-LABEL: @anywhere(
; CHECK: call i1 @llvm.nvvm.isspacep.local(ptr %at)
; CHECK: %[[PLAIN:.+]] = load i32, ptr %at
; CHECK: %old = atomicrmw add ptr %at
; CHECK: phi i32 [ %[[PLAIN]], %{{.*}} ], [ %old, %{{.*}} ]
define i32 @anywhere(ptr %at) {
  %old = atomicrmw add ptr %at, i32 1 monotonic
  ret i32 %old
}

; CHECK-LABEL: @from_the_host(
; CHECK-NEXT: atomicrmw add ptr %at
define ptx_kernel void @from_the_host(ptr %at) {
  atomicrmw add ptr %at, i32 1 monotonic
  ret void
}
