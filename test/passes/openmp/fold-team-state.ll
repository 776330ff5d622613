; RUN: check-pass fold-team-state %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

@_ZN6gantry6device4modeE = internal addrspace(3) global i32 undef

; CHECK-LABEL: @one_value(
; CHECK: store i32 2, ptr %out
define spir_kernel void @one_value(ptr %out) {
  store i32 2, ptr addrspace(3) @_ZN6gantry6device4modeE
  %mode = load i32, ptr addrspace(3) @_ZN6gantry6device4modeE
  store i32 %mode, ptr %out
  ret void
}

; CHECK-LABEL: @two_values(
; CHECK: store i32 %mode, ptr %out
define spir_kernel void @two_values(ptr %out) {
  store i32 1, ptr addrspace(3) @_ZN6gantry6device4modeE
  %mode = load i32, ptr addrspace(3) @_ZN6gantry6device4modeE
  store i32 3, ptr addrspace(3) @_ZN6gantry6device4modeE
  store i32 %mode, ptr %out
  ret void
}
