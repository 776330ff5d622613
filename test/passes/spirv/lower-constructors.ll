; RUN: check-pass lower-constructors %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

; CHECK-NOT: llvm.global_ctors
; CHECK: define spir_kernel void @__gantry_construct()
; CHECK-NEXT: call void @early()
; CHECK-NEXT: call void @late()
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 200, ptr @late, ptr null },
  { i32, ptr, ptr } { i32 100, ptr @early, ptr null }]

declare void @early()
declare void @late()
