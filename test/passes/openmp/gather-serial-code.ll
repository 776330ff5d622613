; RUN: check-pass gather-serial-code %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

%record = type { { i8, i8, i8, i32, i32, i32, i32, i32, i32 } }
@kernel_kernel_environment = constant %record { { i8, i8, i8, i32, i32, i32, i32, i32, i32 }
  { i8 0, i8 0, i8 1, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0 } }

define ptx_kernel void @kernel() {
  call void @forks()
  call void @computes()
  call void @recurses()
  call void @stays_apart()
  ret void
}

; CHECK: define void @forks() #[[INLINE:[0-9]+]]
define void @forks() {
  call void @region()
  ret void
}

; CHECK: define void @computes() {
define void @computes() {
  ret void
}

; CHECK: define void @recurses() {
define void @recurses() {
  call void @region()
  call void @recurses()
  ret void
}

; CHECK: define void @stays_apart() #[[APART:[0-9]+]]
define void @stays_apart() noinline {
  call void @region()
  ret void
}

define void @region() noinline "gantry-region" {
  ret void
}

; CHECK: attributes #[[INLINE]] = { alwaysinline }
; CHECK: attributes #[[APART]] = { noinline }
