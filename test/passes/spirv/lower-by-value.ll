; RUN: check-pass lower-by-value %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

; CHECK: define void @f(ptr %pair)
; CHECK: [[COPY:%.+]] = alloca [2 x i32]
; CHECK: call void @llvm.memcpy{{.*}} [[COPY]], ptr %pair, i64 8
; CHECK: store i32 1, ptr [[COPY]]
define void @f(ptr byval([2 x i32]) %pair) {
  store i32 1, ptr %pair
  ret void
}

; CHECK: @kernel(ptr byval([2 x i32]) %pair)
; CHECK: call void @f(ptr %pair)
define spir_kernel void @kernel(ptr byval([2 x i32]) %pair) {
  call void @f(ptr byval([2 x i32]) %pair)
  ret void
}
