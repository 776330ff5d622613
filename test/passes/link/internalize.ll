; RUN: check-pass internalize %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK: @for_host = weak_odr protected global
; CHECK: @listed = hidden global
; CHECK: @own = internal global
@for_host = linkonce_odr protected global i32 0
@listed = hidden global i32 0
@own = hidden global i32 0
@llvm.compiler.used = appending global [1 x ptr] [ptr @listed], section "llvm.metadata"

; CHECK: define internal void @inline_function()
define linkonce_odr void @inline_function() unnamed_addr {
  ret void
}
