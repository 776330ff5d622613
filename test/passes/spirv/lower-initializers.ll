; RUN: check-pass lower-initializers %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

; CHECK: @number = global [1 x i32] [i32 1065353216]
; CHECK: @record = internal global [2 x i64] [i64 7, i64 0]
@number = constant float 1.0
@record = internal constant { i64, ptr } { i64 7, ptr @number }

; CHECK: define spir_kernel void @__gantry_construct()
; CHECK-NEXT: store ptr @number, ptr getelementptr (i8, ptr @record, i64 8)
