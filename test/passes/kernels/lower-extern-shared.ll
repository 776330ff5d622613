; RUN: check-pass lower-extern-shared %s --offload-arch=host
target triple = "nvptx64-nvidia-cuda"

; CHECK-NOT: @dynamic =
@dynamic = external addrspace(3) global [0 x i32]

; CHECK: [[MEMORY:%.+]] = call ptr @__gantry_dynamic_shared()
; CHECK: [[CAST:%.+]] = addrspacecast ptr [[MEMORY]] to ptr addrspace(3)
; CHECK: store i32 1, ptr addrspace(3) [[CAST]]
define void @f() {
  store i32 1, ptr addrspace(3) @dynamic
  ret void
}
