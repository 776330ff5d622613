; RUN: check-pass drop-shared-scopes %s --offload-arch=gfx90a
target triple = "amdgcn-amd-amdhsa"

@shared = internal addrspace(3) global i32 undef

; CHECK: store i32 1, ptr addrspace(3) @shared, align 4, !alias.scope
; CHECK: store ptr addrspace(3) @shared, ptr %somewhere, align 4{{$}}
; CHECK: call void @use(ptr addrspace(3) @shared){{$}}
define amdgpu_kernel void @kernel(ptr %somewhere) {
  store i32 1, ptr addrspace(3) @shared, align 4, !alias.scope !0, !noalias !3
  store ptr addrspace(3) @shared, ptr %somewhere, align 4, !alias.scope !0, !noalias !3
  call void @use(ptr addrspace(3) @shared), !alias.scope !0, !noalias !3
  ret void
}

declare void @use(ptr addrspace(3))

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
!3 = !{!4}
!4 = distinct !{!4, !2}
