; RUN: check-pass narrow-long-doubles %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK-NOT: define {{.*}} @scaled
define internal x86_fp80 @scaled(x86_fp80 %value) noinline {
  %local = alloca x86_fp80
  store x86_fp80 %value, ptr %local
  %again = load x86_fp80, ptr %local
  %product = fmul x86_fp80 %again, 0xK4000C000000000000000
  ret x86_fp80 %product
}

; CHECK-LABEL: @kernel
; CHECK-NEXT: [[WIDE:%.*]] = fpext float %in to double
; CHECK-NEXT: [[PRODUCT:%.*]] = fmul double [[WIDE]], 3.0
; CHECK-NEXT: [[SIZE:%.*]] = call double @llvm.fabs.f64(double [[PRODUCT]])
; CHECK-NEXT: store double [[SIZE]], ptr %out
define ptx_kernel void @kernel(ptr %out, float %in) {
  %wide = fpext float %in to x86_fp80
  %product = call x86_fp80 @scaled(x86_fp80 %wide)
  %size = call x86_fp80 @llvm.fabs.f80(x86_fp80 %product)
  %narrow = fptrunc x86_fp80 %size to double
  store double %narrow, ptr %out
  ret void
}
