; RUN: check-pass count-accesses %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

%record = type { { i8, i8, i8, i32, i32, i32, i32, i32, i32 } }
@kernel_kernel_environment = constant %record { { i8, i8, i8, i32, i32, i32, i32, i32, i32 }
  { i8 0, i8 0, i8 2, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0 } }
; The first parameter is touched once, and the second once by each thread.
; CHECK: @kernel_gantry_needs = {{.*}} [i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 1, i32 2, i32 1
; CHECK: define ptx_kernel void @kernel({{.*}}, i64 %[[WORD:[0-9]+]], i64 %{{[0-9]+}})
; CHECK: %[[OLD:.*]] = trunc i64 %[[WORD]] to i32
; CHECK: phi i32 [ %[[OLD]], %combine ], [ %old,

define ptx_kernel void @kernel(ptr %launch, ptr %total, ptr %each, ptr %counter, ptr %table, ptr %kept, i1 %has) {
  call void @region(ptr %each, ptr %counter, ptr %table, ptr %kept)
  br i1 %has, label %combine, label %end
combine:
  call void @__gantry_has_total()
  %old = load i32, ptr %total
  store i32 %old, ptr %total
  br label %end
end:
  ret void
}

define void @region(ptr %each, ptr %counter, ptr %table, ptr %kept) "gantry-region" {
  store ptr %kept, ptr %each
  %ticket = atomicrmw add ptr %counter, i32 1 monotonic
  br label %loop
loop:
  %again = load i1, ptr %table
  br i1 %again, label %loop, label %end
end:
  ret void
}

declare void @__gantry_has_total()
