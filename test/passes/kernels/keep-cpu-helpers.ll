; RUN: check-pass keep-cpu-helpers %s --offload-arch=host
target triple = "nvptx64-nvidia-cuda"

; CHECK: @llvm.compiler.used = appending global [1 x ptr] [ptr @__gantry_fail]
define internal void @__gantry_fail() {
  ret void
}

define internal void @other() {
  ret void
}
