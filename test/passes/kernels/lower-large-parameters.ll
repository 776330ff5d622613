; RUN: check-pass lower-large-parameters %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK: @large(ptr byval([8 x i8]) %small, ptr noalias readonly align 1 dereferenceable(5000) %big)
; CHECK: call void @llvm.memcpy{{.*}} %big, i64 5000
define ptx_kernel void @large(ptr byval([8 x i8]) %small, ptr byval([5000 x i8]) %big) {
  ret void
}

; CHECK: @fits(ptr byval([4096 x i8]) %big)
define ptx_kernel void @fits(ptr byval([4096 x i8]) %big) {
  ret void
}
