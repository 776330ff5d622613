; RUN: check-pass return-results-in-memory %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

%table = type { i32, [1000 x i32] }

; CHECK-LABEL: define i32 @caller(
; CHECK: call void @make(i32 1, ptr %[[RESULT:.+]])
; CHECK-DAG: load i32, ptr
; CHECK-DAG: call void @llvm.memcpy{{.*}} %out, {{.*}} i64 4000,
; CHECK: call { i32, i32 } @small()
define i32 @caller(ptr %out) {
  %made = call %table @make(i32 1)
  %count = extractvalue %table %made, 0
  %cells = extractvalue %table %made, 1
  store [1000 x i32] %cells, ptr %out
  call { i32, i32 } @small()
  ret i32 %count
}

define { i32, i32 } @small() {
  ret { i32, i32 } zeroinitializer
}

; CHECK-LABEL: define void @make(
; CHECK: call void @llvm.memcpy{{.*}} %local, i64 4004,
define %table @make(i32 %count) {
  %local = alloca %table
  store i32 %count, ptr %local
  %value = load %table, ptr %local
  ret %table %value
}
