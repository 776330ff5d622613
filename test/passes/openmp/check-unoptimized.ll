; RUN: check-pass check-unoptimized %s --offload-arch=spirv64
target triple = "spirv64-intel"

; CHECK: gantry-link: error: 'optimized' has been through the compiler's own optimiser
define spir_kernel void @as_written(i64 %count) {
  %saved = alloca i64
  store i64 %count, ptr %saved
  ret void
}

define spir_kernel void @optimized(i64 %count) {
  ret void
}
