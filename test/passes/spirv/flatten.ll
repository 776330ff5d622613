; RUN: check-pass flatten %s --offload-arch=spirv64
target triple = "spirv64-intel"

; CHECK: target triple = "nvptx64-nvidia-cuda"
; CHECK: @data = global i32 0
; CHECK: @team = addrspace(3) global
@data = addrspace(1) global i32 0
@team = addrspace(3) global i32 undef

; CHECK: define void @f(ptr {{.*}}) #[[ATTRIBUTES:[0-9]+]]
; CHECK: store i32 1, ptr @data
; CHECK: call void @variadic(i32 1, ptr %{{.*}})
; CHECK: attributes #[[ATTRIBUTES]] = { convergent nounwind null_pointer_is_valid }
define spir_func void @f(ptr addrspace(4) %generic) noinline optnone {
  store i32 1, ptr addrspace(4) addrspacecast (ptr addrspace(1) @data to ptr addrspace(4))
  call spir_func void (i32, ...) @variadic(i32 1, double 2.0)
  ret void
}

declare spir_func void @variadic(i32, ...)
