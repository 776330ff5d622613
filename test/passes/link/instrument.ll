; RUN: check-pass instrument %s --offload-arch=host
target triple = "x86_64-pc-linux-gnu"

@__profn_counted = private constant [7 x i8] c"counted"

; CHECK-LABEL: define i32 @watched(
; CHECK: call void @__asan_report_load4
define i32 @watched(ptr %p) sanitize_address {
  %value = load i32, ptr %p
  ret i32 %value
}

; CHECK-LABEL: define void @counted(
; CHECK-NOT: @llvm.instrprof
; CHECK-NOT: @__asan
; CHECK: store i64 {{.*}} @__profc_
define void @counted() {
  call void @llvm.instrprof.increment(ptr @__profn_counted, i64 0, i32 1, i32 0)
  ret void
}
