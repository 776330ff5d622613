; RUN: check-pass lower-reductions %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

%record = type { { i8, i8, i8, i32, i32, i32, i32, i32, i32 } }

; Three shorts take two words, and each team has one record.
; CHECK: @teams_kernel_environment = {{.*}} i32 8, i32 1 }
@teams_kernel_environment = constant %record { { i8, i8, i8, i32, i32, i32, i32, i32, i32 }
  { i8 0, i8 0, i8 2, i32 1, i32 128, i32 0, i32 0, i32 6, i32 1024 } }

; CHECK-LABEL: define ptx_kernel void @teams(
; CHECK: call i32 @[[REDUCE:add.reduce]](ptr
define ptx_kernel void @teams(ptr %list, ptr %out) {
  %result = call i32 @__kmpc_nvptx_teams_reduce_nowait_v2(ptr null, ptr null, i32 1024, i64 6, ptr %list, ptr @shuffle_shorts)
  %has_total = icmp eq i32 %result, 1
  br i1 %has_total, label %combine, label %done
combine:
  store i32 1, ptr %out
  br label %done
done:
  ret void
}

; An item that holds a pointer stays where it is, and its thread takes a turn.
; CHECK-LABEL: define void @threads(
; CHECK: %[[TURN:.+]] = phi i32 [ 0,
; CHECK: call i32 @__gantry_is_threads_turn(i32 %[[TURN]])
; CHECK: store i32 1, ptr %out
; CHECK: @__gantry_end_threads_turn(i32 %[[TURN]])
define void @threads(ptr %list, ptr %out) {
  %result = call i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr null, i64 8, ptr %list, ptr @shuffle_class)
  %has_total = icmp eq i32 %result, 1
  br i1 %has_total, label %combine, label %done
combine:
  store i32 1, ptr %out
  br label %done
done:
  ret void
}

; CHECK-LABEL: define void @variable_length(
; CHECK: call i32 @__gantry_begin_teams_turn()
; CHECK: store i32 1, ptr %out
; CHECK: call void @__gantry_end_teams_turn()
define void @variable_length(ptr %list, ptr %out) {
  %result = call i32 @__kmpc_nvptx_teams_reduce_nowait_v2(ptr null, ptr null, i32 1024, i64 8, ptr %list, ptr null)
  %has_total = icmp eq i32 %result, 1
  br i1 %has_total, label %combine, label %done
combine:
  store i32 1, ptr %out
  br label %done
done:
  ret void
}

define internal void @shuffle_shorts(ptr %own) {
  %list = alloca [1 x ptr]
  %item = alloca [3 x i16]
  store ptr %item, ptr %list
  call void @add(ptr %own, ptr %list)
  ret void
}

define internal void @shuffle_class(ptr %own) {
  %list = alloca [1 x ptr]
  %item = alloca { ptr }
  store ptr %item, ptr %list
  call void @add(ptr %own, ptr %list)
  ret void
}

; CHECK: define internal i32 @[[REDUCE]](ptr %0)
; CHECK: @llvm.memcpy{{.*}}, ptr align 2 %0, i64 6,
; CHECK: call i32 @__gantry_reduce_teams(ptr %{{.*}}, ptr %{{.*}}, i32 2, ptr @add.records)
; CHECK: @llvm.memcpy{{.*}}(ptr align 2 %0, {{.*}}, i64 6,
define internal void @add(ptr %into, ptr %from) {
  ret void
}

declare i32 @__kmpc_nvptx_teams_reduce_nowait_v2(ptr, ptr, i32, i64, ptr, ptr)
declare i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr, i64, ptr, ptr)
