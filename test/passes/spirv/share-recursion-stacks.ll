; RUN: check-pass share-recursion-stacks %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

; CHECK: call void @use(ptr %first, ptr %first, ptr %of_another_cycle)
define spir_kernel void @kernel() {
  %first = alloca [64 x i8], !gantry.stack !0
  %second = alloca [64 x i8], !gantry.stack !0
  %of_another_cycle = alloca [64 x i8], !gantry.stack !1
  call void @use(ptr %first, ptr %second, ptr %of_another_cycle)
  ret void
}

declare void @use(ptr, ptr, ptr)

!0 = distinct !{i64 8}
!1 = distinct !{i64 8}
