; RUN: check-pass avoid-doubles %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @kernel(
; CHECK-NOT: double
; CHECK: select i1 %which, i64 {{.*}}, i64 4607182418800017408
; CHECK-NOT: double
define spir_kernel void @kernel(ptr %out, float %single, i1 %which) {
  %wide = fpext float %single to double
  %chosen = select nnan i1 %which, double %wide, double 1.0
  store double %chosen, ptr %out
  ret void
}
