; RUN: check-pass lower-initializers %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

; CHECK: @number = global [1 x i32] [i32 1065353216]
; CHECK: @record = internal global [2 x i64] [i64 7, i64 0]
@number = constant float 1.0
@record = internal constant { i64, ptr } { i64 7, ptr @number }

; CHECK: @wide = internal addrspace(3) global [33 x i64] undef, align 128
@wide = internal addrspace(3) global i64 undef, align 256

; CHECK: %[[PADDING:.*]] = and i64 %{{.*}}, 255
; CHECK-NEXT: %[[WIDE:.*]] = getelementptr i8, ptr addrspace(3) @wide, i64 %[[PADDING]]
; CHECK-NEXT: store i64 1, ptr addrspace(3) %[[WIDE]]
define spir_kernel void @kernel() {
  store i64 1, ptr addrspace(3) @wide
  ret void
}

; CHECK: define spir_kernel void @__gantry_construct()
; CHECK-NEXT: store ptr @number, ptr getelementptr (i8, ptr @record, i64 8)
