; RUN: check-pass use-vendor-maths %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK: call double @__nv_erf(double %x)
; CHECK: call float @__nv_sinf(float %y)
; CHECK: call double @llvm.sqrt.f64(double %x)
; CHECK: [[ROUNDED:%.+]] = call double @llvm.round.f64(double %x)
; CHECK: fptosi double [[ROUNDED]] to i32
define i32 @f(double %x, float %y) {
  %a = call double @erf(double %x)
  %b = call float @llvm.sin.f32(float %y)
  %c = call double @llvm.sqrt.f64(double %x)
  %d = call i32 @llvm.lround.i32.f64(double %x)
  ret i32 %d
}

declare double @erf(double)
