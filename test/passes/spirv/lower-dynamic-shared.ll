; RUN: check-pass lower-dynamic-shared %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

; CHECK: @kernel(i32 %0, ptr addrspace(3) %1)
; CHECK: [[MEMORY:%.+]] = addrspacecast ptr addrspace(3) %1 to ptr
; CHECK: store i32 %0, ptr [[MEMORY]]
define spir_kernel void @kernel(i32 %value) {
  %memory = call ptr @__gantry_dynamic_shared()
  store i32 %value, ptr %memory
  ret void
}

declare ptr @__gantry_dynamic_shared()
