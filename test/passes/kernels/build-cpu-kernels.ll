; RUN: check-pass build-cpu-kernels %s --offload-arch=host
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: define internal i32 @plain.step(
; CHECK: call void @__gantry_fail()
define ptx_kernel void @plain() {
  call void @llvm.trap()
  ret void
}

; The value outlasts the barrier, so the frame has 4 bytes.
; CHECK-LABEL: define internal i32 @waits.step(
; CHECK: switch i32
; CHECK-NOT: call void @__gantry_wait
; CHECK-LABEL: define protected void @plain(
; CHECK: call void @__gantry_run_through(ptr %0, ptr @plain.step)
; CHECK-LABEL: define protected void @waits(
; CHECK: call void @__gantry_run_in_steps(ptr %0, ptr @waits.step, i64 4)
define ptx_kernel void @waits() {
  %value = load volatile i32, ptr @data
  call void @__gantry_wait(i32 1)
  store volatile i32 %value, ptr @data
  ret void
}

@data = global i32 0
declare void @__gantry_wait(i32)
declare void @__gantry_fail()
declare void @__gantry_run_through(ptr, ptr)
declare void @__gantry_run_in_steps(ptr, ptr, i64)
