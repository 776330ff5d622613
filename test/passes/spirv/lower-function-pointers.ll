; RUN: check-pass lower-function-pointers %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

; CHECK: @table = global [2 x ptr] [ptr inttoptr (i64 [[#FIRST:]] to ptr),
; CHECK-SAME: ptr inttoptr (i64 [[#FIRST + 16]] to ptr)]
@table = global [2 x ptr] [ptr @fits, ptr @other_type]
declare i32 @fits(i32)
declare i32 @other_type(float)

; CHECK: switch i64
; CHECK-NEXT: i64 [[#FIRST]], label
; CHECK-NEXT: ]
; CHECK: call void @llvm.trap()
; CHECK: call i32 @fits(i32 1)
define i32 @f(ptr %pointer) {
  %result = call i32 %pointer(i32 1)
  ret i32 %result
}
