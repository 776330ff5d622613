; RUN: check-pass release-optimizer-records %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

; CHECK-NOT: llvm.compiler.used
; CHECK: @kernel_kernel_environment = constant { i32, ptr } { i32 1, ptr null }
; CHECK-NOT: alias
; CHECK: define dso_local void @__gantry_meet()
@llvm.compiler.used = appending global [1 x ptr] [ptr @__gantry_meet], section "llvm.metadata"
@kernel_kernel_environment = constant { i32, ptr } { i32 1, ptr @kernel }
@other_name = alias void (), ptr @__gantry_meet

define internal void @__gantry_meet() {
  ret void
}

define spir_kernel void @kernel() {
  ret void
}
