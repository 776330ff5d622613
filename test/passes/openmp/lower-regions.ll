; RUN: check-pass lower-regions %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: define void @forks(
; CHECK: %[[SIZE:.+]] = call i32 @__gantry_region_size(i32 %condition, i32 %threads, i32 1)
; CHECK: %[[NUMBER:.+]] = ptrtoint ptr %{{.*}} to i64
; CHECK: call void @body.region(i32 %[[SIZE]], ptr %{{.*}}, i64 %[[NUMBER]])
; CHECK-NEXT: ret void
define void @forks(i32 %condition, i32 %threads, ptr %list) {
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 %condition, i32 %threads, i32 -1, ptr @body,
                                ptr null, ptr %list, i64 2, i32 1)
  ret void
}

; CHECK: define internal void @body.region(i32 %0, ptr %1, i64 %2) #[[REGION:[0-9]+]]
; CHECK: @__gantry_enter_region(i32 %0)
; CHECK: br i1
; CHECK: call void @body(ptr %{{.*}}, ptr %{{.*}}, ptr %1, i64 %2)
; CHECK: call void @__gantry_leave_region()
; CHECK: attributes #[[REGION]] = {{.*}}noinline{{.*}}"gantry-region"
define internal void @body(ptr %thread, ptr %bound, ptr %shared, i64 %value) {
  ret void
}

declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32)
