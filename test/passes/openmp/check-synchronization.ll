; RUN: check-pass check-synchronization %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

@harmless = private constant [25 x i8] c"gantry.no-acquire a.c:1:\00"
@broken = private constant [25 x i8] c"gantry.no-barrier a.c:2:\00"

; CHECK: gantry-link: error: a.c:2: ('meet' synchronises threads)
define ptx_kernel void @__omp_offloading_1_2_main_l1(ptr %counter) {
  %bearer = alloca ptr
  call void @llvm.var.annotation(ptr %bearer, ptr @harmless, ptr null, i32 0, ptr null)
  call void @llvm.var.annotation(ptr %bearer, ptr @broken, ptr null, i32 0, ptr null)
  fence acquire
  call void @meet(ptr %counter)
  ret void
}

define void @meet(ptr %counter) {
  %old = atomicrmw add ptr %counter, i32 1 monotonic
  call void @__kmpc_barrier(ptr null, i32 0)
  ret void
}

declare void @__kmpc_barrier(ptr, i32)
