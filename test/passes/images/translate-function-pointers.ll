; RUN: check-pass translate-function-pointers %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

@__omp_offloading_1_2_marked_l3 = protected constant ptr @marked

define hidden void @marked(ptr %object) {
  ret void
}

define hidden void @plain(ptr %object) {
  ret void
}

; Nothing uses this, so the search must not keep it alive.
define hidden ptr @dead() {
  ret ptr @dead
}

; CHECK-LABEL: @kernel(
; CHECK: [[HOST:%.*]] = load ptr, ptr @__gantry_address___omp_offloading_1_2_marked_l3
; CHECK-NEXT: store ptr [[HOST]], ptr %object
; CHECK-NEXT: store ptr @plain, ptr %object
; CHECK-NEXT: call void @marked(
; CHECK-NEXT: [[CALLEE:%.*]] = call ptr @find_callee(ptr %pointer)
; CHECK-NEXT: call void [[CALLEE]](
; CHECK: call void %virtual(
define protected ptx_kernel void @kernel(ptr %pointer, ptr %object) {
  store ptr @marked, ptr %object
  store ptr @plain, ptr %object
  call void @marked(ptr %object)
  call void %pointer(ptr %object)
  %table = load ptr, ptr %object
  %slot = getelementptr inbounds ptr, ptr %table, i64 1
  %virtual = load ptr, ptr %slot
  call void %virtual(ptr %object)
  ret void
}

; CHECK-LABEL: define internal ptr @find_callee(
; CHECK-NOT: @dead
; CHECK: icmp eq ptr %0, @plain
; CHECK-NOT: @dead
; CHECK: load ptr, ptr @__gantry_address___omp_offloading_1_2_marked_l3
; CHECK: ret ptr @marked
; CHECK: call void @__gantry_fail(
