; RUN: check-pass join-static-twins %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

@_ZL1x = external addrspace(1) global i32
@_ZL1x.static.abc = addrspace(1) externally_initialized global i32 1
@elsewhere = external addrspace(1) global i32

; CHECK: store i32 2, ptr addrspace(1) @_ZL1x.static.abc
; CHECK: store i32 3, ptr addrspace(1) @elsewhere
define ptx_kernel void @kernel() {
  store i32 2, ptr addrspace(1) @_ZL1x
  store i32 3, ptr addrspace(1) @elsewhere
  ret void
}
