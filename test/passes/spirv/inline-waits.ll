; RUN: check-pass inline-waits %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

define void @barrier() {
  call void @__gantry_wait(i32 2)
  ret void
}

define void @plain() {
  ret void
}

; This stays a call, and tells its caller to trap.
define void @may_fail(i1 %fails) noinline {
  br i1 %fails, label %failure, label %end
failure:
  call void @llvm.trap()
  unreachable
end:
  ret void
}

; Having trapped, this returns null, which must not be undefined.
define nonnull noundef ptr @never_null(ptr %address, i1 %fails) noinline {
  br i1 %fails, label %failure, label %end
failure:
  call void @llvm.trap()
  unreachable
end:
  ret ptr %address
}

; CHECK-LABEL: @failing_kernel(
; CHECK: call void @may_fail(i1 %fails, ptr
; CHECK: call void @llvm.trap()
; CHECK: = call ptr @never_null(
define spir_kernel void @failing_kernel(i1 %fails) {
  call void @may_fail(i1 %fails)
  %address = call nonnull ptr @never_null(ptr @plain, i1 %fails)
  ret void
}

; CHECK-LABEL: @kernel(
; CHECK-NEXT: call void @__gantry_wait(i32 2)
; CHECK-NEXT: call void @plain()
define spir_kernel void @kernel() {
  call void @barrier()
  call void @plain()
  ret void
}

declare void @__gantry_wait(i32)

; CHECK-LABEL: define void @may_fail(i1 %{{.*}}, ptr
; CHECK-NOT: @llvm.trap
; CHECK: store i32 1, ptr
; CHECK: define ptr @never_null(
