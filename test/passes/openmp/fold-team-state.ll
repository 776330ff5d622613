; RUN: check-pass fold-team-state %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

@_ZN6gantry6device4modeE = internal addrspace(3) global i32 undef
@_ZN6gantry6device5known4sizeE = internal addrspace(3) global i32 undef
@programs = internal addrspace(3) global i32 undef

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

; A `known` variable holds the kernel's own last store, and a store that nothing loads goes.
; CHECK-LABEL: @known(
; CHECK-NEXT: store i32 %size, ptr %out
; CHECK-NEXT: ret void
define spir_kernel void @known(ptr %out, i32 %size) {
  store i32 1, ptr addrspace(3) @_ZN6gantry6device5known4sizeE
  store i32 %size, ptr addrspace(3) @_ZN6gantry6device5known4sizeE
  %seen = load i32, ptr addrspace(3) @_ZN6gantry6device5known4sizeE
  store i32 %seen, ptr %out
  ret void
}

; CHECK-LABEL: @loaded_by_a_callee(
; CHECK-NEXT: store i32 2, ptr addrspace(3)
define spir_kernel void @loaded_by_a_callee() {
  store i32 2, ptr addrspace(3) @_ZN6gantry6device4modeE
  call i32 @callee()
  ret void
}

define internal i32 @callee() {
  %mode = load i32, ptr addrspace(3) @_ZN6gantry6device4modeE
  ret i32 %mode
}

; CHECK-LABEL: @not_the_runtimes(
; CHECK: store i32 %seen, ptr %out
define spir_kernel void @not_the_runtimes(ptr %out) {
  store i32 2, ptr addrspace(3) @programs
  %seen = load i32, ptr addrspace(3) @programs
  store i32 %seen, ptr %out
  ret void
}
