; RUN: check-pass hand-down %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @kernel(ptr %out)
; CHECK-NEXT: [[X:%.+]] = call spir_func i64 @_Z26__spirv_BuiltInWorkgroupIdi(i32 0)
; CHECK-NEXT: [[Z:%.+]] = call spir_func i64 @_Z26__spirv_BuiltInWorkgroupIdi(i32 2)
; CHECK-NEXT: call spir_func void @outer(ptr %out, i64 [[X]], i64 [[Z]])
define spir_kernel void @kernel(ptr %out) {
  call spir_func void @outer(ptr %out)
  ret void
}

; CHECK-LABEL: @counting_kernel(
; CHECK-NEXT: call spir_func void @count(ptr addrspace(1) @counter)
define spir_kernel void @counting_kernel() {
  call spir_func void @count()
  ret void
}

; CHECK-LABEL: i64 @inner(i64 %0)
; CHECK-NEXT: ret i64 %0
define internal spir_func i64 @inner() {
  %x = call spir_func i64 @_Z26__spirv_BuiltInWorkgroupIdi(i32 0)
  ret i64 %x
}

; One parameter serves its own request and its callee's.
; CHECK-LABEL: void @outer(ptr %0, i64 %1, i64 %2)
; CHECK-NEXT: [[INNER:%.+]] = call spir_func i64 @inner(i64 %1)
; CHECK-NEXT: %twice = add i64 %1, [[INNER]]
; CHECK-NEXT: %sum = add i64 %twice, %2
define internal spir_func void @outer(ptr %out) {
  %z = call spir_func i64 @_Z26__spirv_BuiltInWorkgroupIdi(i32 2)
  %inner = call spir_func i64 @inner()
  %x = call spir_func i64 @_Z26__spirv_BuiltInWorkgroupIdi(i32 0)
  %twice = add i64 %x, %inner
  %sum = add i64 %twice, %z
  store i64 %sum, ptr %out
  ret void
}

declare spir_func i64 @_Z26__spirv_BuiltInWorkgroupIdi(i32)

@counter = addrspace(1) global [2 x i32] zeroinitializer
@table = addrspace(1) constant i32 7

; CHECK-LABEL: void @count(ptr addrspace(1) %0)
; CHECK-NEXT: load i32, ptr addrspace(1) @table
; CHECK-NEXT: getelementptr i8, ptr addrspace(1) %0, i64 4
; CHECK: ret void
define internal spir_func void @count() {
  %step = load i32, ptr addrspace(1) @table
  store i32 %step, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @counter, i64 4)
  unreachable
}
