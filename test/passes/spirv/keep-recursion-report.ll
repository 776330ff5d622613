; RUN: check-pass keep-recursion-report %s --offload-arch=spirv64
target triple = "spirv64-intel"

; CHECK: @llvm.compiler.used = {{.*}}@__gantry_stop_recursion
define void @again() {
  call void @again()
  ret void
}
