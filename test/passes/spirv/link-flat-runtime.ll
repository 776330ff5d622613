; RUN: split-file %s %t
; RUN: env INPUT=%t/program.ll check-pass link-flat-runtime %s --offload-arch=spirv64 \
; RUN:   --runtime=%t/runtime.ll

; CHECK-NOT: @unused
; CHECK: define void @called(ptr %{{.*}})
; CHECK-NOT: @unused
; CHECK: "gantry-runtime"

;--- program.ll
target triple = "nvptx64-nvidia-cuda"

define spir_kernel void @kernel() {
  call void @called(ptr null)
  ret void
}

declare void @called(ptr)

;--- runtime.ll
target triple = "spirv64-intel"

define spir_func void @called(ptr addrspace(4) %generic) {
  ret void
}

define spir_func void @unused() {
  ret void
}
