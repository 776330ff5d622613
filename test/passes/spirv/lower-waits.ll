; RUN: check-pass lower-waits %s --offload-arch=spirv64
target triple = "spirv64-intel"

; CHECK-LABEL: @aligned(
; CHECK-NEXT: call spir_func void @__gantry_hardware_barrier()
; CHECK-NEXT: ret void
define spir_kernel void @aligned() {
  call void @__gantry_wait(i32 1)
  ret void
}

; Two waits become one meeting.
; CHECK-LABEL: @divergent(
; CHECK: call spir_func void @__gantry_prepare_meetings()
; CHECK-NOT: call {{.*}} @__gantry_wait
; CHECK: call spir_func i32 @__gantry_meet(
; CHECK-NOT: call
define spir_kernel void @divergent() {
  call void @__gantry_wait(i32 2)
  call void @__gantry_wait(i32 3)
  ret void
}

; CHECK-LABEL: @traps(
; CHECK-NEXT: call spir_func void @__gantry_report_trap()
; CHECK-NEXT: ret void
define spir_kernel void @traps() {
  call void @llvm.trap()
  unreachable
}

; Each load outlives one wait, so they share a local. What follows from the parameter needs none.
; CHECK-LABEL: @sharing(
; CHECK-NEXT: alloca i32
; CHECK-NEXT: %next = getelementptr
; CHECK-NEXT: call spir_func void @__gantry_prepare_meetings()
define spir_kernel void @sharing(ptr %cell) {
  %next = getelementptr i32, ptr %cell, i64 1
  %first = load i32, ptr %cell
  call void @__gantry_wait(i32 2)
  store i32 %first, ptr %next
  call void @__gantry_wait(i32 2)
  %second = load i32, ptr %cell
  call void @__gantry_wait(i32 2)
  store i32 %second, ptr %next
  ret void
}

declare void @__gantry_wait(i32)
declare spir_func void @__gantry_hardware_barrier()
declare spir_func void @__gantry_prepare_meetings()
declare spir_func i32 @__gantry_meet(i32, i32)
declare spir_func void @__gantry_report_trap()
