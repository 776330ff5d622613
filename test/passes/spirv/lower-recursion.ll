; RUN: check-pass lower-recursion %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @kernel(
; CHECK: call void @[[MERGED:even|odd]](i32 {{[01]}}, ptr
define spir_kernel void @kernel(ptr %out, i32 %n) {
  %result = call i64 @even(i32 %n)
  store i64 %result, ptr %out
  ret void
}

; The two become one function, which calls only the report.
; CHECK: define internal void @[[MERGED]](i32 {{.*}}, ptr
; CHECK: alloca [16384 x i8], {{.*}} !gantry.stack
; CHECK-NOT: call
; CHECK: call void @__gantry_stop_recursion()
; CHECK-NOT: {{call|define}}
define internal i64 @even(i32 %n) {
  %is_last = icmp eq i32 %n, 0
  br i1 %is_last, label %last, label %deeper
last:
  ret i64 1
deeper:
  %below = call i32 @odd(i32 %n)
  %sum = add i32 %below, %n
  %wide = zext i32 %sum to i64
  ret i64 %wide
}

define internal i32 @odd(i32 %n) {
  %less = sub i32 %n, 1
  %below = call i64 @even(i32 %less)
  %narrow = trunc i64 %below to i32
  ret i32 %narrow
}

define void @__gantry_stop_recursion() {
  unreachable
}
