; RUN: check-pass lower-intrinsics %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

; CHECK-NOT: call {{.*}} @llvm.
; CHECK: call i32 @{{.*}}__spirv_ocl_u_mul_hi{{.*}}(i32 %x, i32 %x)
; CHECK-NOT: call {{.*}} @llvm.
define i32 @f(i32 %x, ptr %memory) {
  call void @llvm.assume(i1 true)
  %product = call { i32, i1 } @llvm.umul.with.overflow.i32(i32 %x, i32 %x)
  call void @llvm.memset.p0.i32(ptr %memory, i8 0, i32 %x, i1 false)
  %swapped = call i32 @llvm.bswap.i32(i32 %x)
  ret i32 %swapped
}
