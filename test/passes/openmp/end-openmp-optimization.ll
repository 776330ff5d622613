; RUN: check-pass end-openmp-optimization %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

; CHECK: define void @__kmpc_barrier() {
; CHECK-NOT: openmp
define void @__kmpc_barrier() noinline {
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp", i32 51}
