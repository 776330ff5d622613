; RUN: check-pass find-light-loops %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

%record = type { { i8, i8, i8, i32, i32, i32, i32, i32, i32 } }
@flat_kernel_environment = constant %record { { i8, i8, i8, i32, i32, i32, i32, i32, i32 }
  { i8 0, i8 0, i8 2, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0 } }
@nested_kernel_environment = constant %record { { i8, i8, i8, i32, i32, i32, i32, i32, i32 }
  { i8 0, i8 0, i8 2, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0 } }
; CHECK-NOT: @nested_gantry_needs
; CHECK: @flat_gantry_needs = {{.*}} [i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 1,
; CHECK-NOT: @nested_gantry_needs

define ptx_kernel void @flat(ptr %launch, ptr %data) {
  br label %loop
loop:
  %again = load i1, ptr %data
  br i1 %again, label %loop, label %end
end:
  ret void
}

define ptx_kernel void @nested(ptr %launch, ptr %data, i1 %outer_again) {
  br label %outer
outer:
  br label %inner
inner:
  %again = load i1, ptr %data
  br i1 %again, label %inner, label %latch
latch:
  br i1 %outer_again, label %outer, label %end
end:
  ret void
}
