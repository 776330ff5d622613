; RUN: check-pass drop-barriers %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @keeps_one(
; CHECK-NEXT: store i32 1, ptr %data
; CHECK-NEXT: call void @__gantry_aligned_barrier()
; CHECK-NEXT: load i32, ptr %data
; CHECK-NEXT: load i32, ptr %data
; CHECK-NEXT: ret void
define ptx_kernel void @keeps_one(ptr %data) {
  store i32 1, ptr %data
  call void @__gantry_aligned_barrier()
  call void @__gantry_aligned_barrier()
  %first = load i32, ptr %data
  %second = load i32, ptr %data
  call void @__gantry_aligned_barrier()
  ret void
}

; CHECK-LABEL: @writes_only_its_stack(
; CHECK-NOT: call
; CHECK: ret void
define ptx_kernel void @writes_only_its_stack(ptr %data) {
  %local = alloca i32
  %first = load i32, ptr %data
  store i32 1, ptr %local
  call void @__gantry_aligned_barrier()
  %second = load i32, ptr %data
  ret void
}

; CHECK-LABEL: @round_a_loop(
; CHECK: call void @__gantry_aligned_barrier()
define ptx_kernel void @round_a_loop(ptr %data, i1 %again) {
  br label %loop
loop:
  call void @__gantry_aligned_barrier()
  store i32 1, ptr %data
  br i1 %again, label %loop, label %end
end:
  ret void
}

@named = internal addrspace(3) global i32 undef
@shown = internal addrspace(3) global i32 undef

; No pointer can lead to the first variable.
; CHECK-LABEL: @tells_variables_apart(
; CHECK: store i32 1, ptr addrspace(3) @named
; CHECK-NEXT: load i32, ptr %data
; CHECK-NEXT: call void @__gantry_aligned_barrier()
; CHECK-NEXT: store i32 1, ptr addrspace(3) @shown
define ptx_kernel void @tells_variables_apart(ptr %data) {
  store i32 1, ptr addrspace(3) @named
  call void @__gantry_aligned_barrier()
  %first = load i32, ptr %data
  call void @__gantry_aligned_barrier()
  store i32 1, ptr addrspace(3) @shown
  ret void
}

define ptr addrspace(3) @show() {
  ret ptr addrspace(3) @shown
}

; CHECK-LABEL: @not_a_kernel(
; CHECK-NEXT: call void @__gantry_aligned_barrier()
define void @not_a_kernel() {
  call void @__gantry_aligned_barrier()
  ret void
}

define void @__gantry_aligned_barrier() noinline {
  ret void
}
