; RUN: check-pass order-lanes %s --offload-arch=host
target triple = "nvptx64-nvidia-cuda"

define weak void @__gantry_prepare_lanes() {
  ret void
}

define weak i32 @__gantry_gather_lanes(i32 %place, i32 %named, i32 %value) {
  ret i32 %named
}

define weak i32 @__gantry_active_lanes(i32 %place) {
  %peers = call i32 @__gantry_gather_lanes(i32 %place, i32 0, i32 0)
  ret i32 %peers
}

define internal void @vote() noinline {
  call i32 @__gantry_active_lanes(i32 1)
  ret void
}

; CHECK-LABEL: @kernel
; CHECK-NEXT: call void @__gantry_prepare_lanes()
; CHECK: after:
; CHECK-NEXT: @__gantry_gather_lanes(i32 3, i32 7
; CHECK: body:
; CHECK-NEXT: @__gantry_active_lanes(i32 1)
; CHECK-NEXT: @__gantry_active_lanes(i32 2)
; CHECK-NEXT: br label %top
define ptx_kernel void @kernel(ptr %flag) {
  br label %top
top:
  %goes_on = load volatile i1, ptr %flag
  br i1 %goes_on, label %body, label %after
after:
  call i32 @__gantry_gather_lanes(i32 1, i32 7, i32 0)
  ret void
body:
  call void @vote()
  br label %top
}
