; RUN: check-pass narrow-detaching-teams %s --offload-arch=host
target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: @with_clauses(
; CHECK: call void @__kmpc_push_num_teams(ptr null, i32 0, i32 4, i32 1)
define void @with_clauses() {
  call void @__kmpc_push_num_teams(ptr null, i32 0, i32 4, i32 8)
  call void (ptr, i32, ptr, ...) @__kmpc_fork_teams(ptr null, i32 0, ptr @detaches)
  ret void
}

; CHECK-LABEL: @without(
; CHECK: call void @__kmpc_push_num_teams(ptr null, i32 %{{.+}}, i32 0, i32 1)
define void @without() {
  call void (ptr, i32, ptr, ...) @__kmpc_fork_teams(ptr null, i32 0, ptr @detaches)
  ret void
}

; CHECK-LABEL: @in_a_parallel_region(
; CHECK-NEXT: @__kmpc_fork_teams(
define void @in_a_parallel_region() {
  call void (ptr, i32, ptr, ...) @__kmpc_fork_teams(ptr null, i32 0, ptr @forks)
  ret void
}

define void @detaches() {
  call ptr @__kmpc_task_allow_completion_event(ptr null, i32 0, ptr null)
  ret void
}

define void @forks() {
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr null, i32 0, ptr @region)
  ret void
}

define void @region() {
  call void @detaches()
  ret void
}

declare void @__kmpc_push_num_teams(ptr, i32, i32, i32)
declare void @__kmpc_fork_teams(ptr, i32, ptr, ...)
declare void @__kmpc_fork_call(ptr, i32, ptr, ...)
declare ptr @__kmpc_task_allow_completion_event(ptr, i32, ptr)
