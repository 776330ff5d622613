; RUN: check-pass keep-last-iteration-last %s --offload-arch=host
target triple = "x86_64-pc-linux-gnu"

declare void @__kmpc_dispatch_init_4(ptr, i32, i32, i32, i32, i32, i32)
declare i32 @__kmpc_dispatch_next_4(ptr, i32, ptr, ptr, ptr, ptr)

; CHECK-LABEL: @with_lastprivate(
; CHECK: @__kmpc_dispatch_init_4(ptr null, i32 0, i32 536870947,
define void @with_lastprivate(ptr %is_last) {
  call void @__kmpc_dispatch_init_4(ptr null, i32 0, i32 1073741859, i32 0, i32 9, i32 1, i32 1)
  call i32 @__kmpc_dispatch_next_4(ptr null, i32 0, ptr %is_last, ptr null, ptr null, ptr null)
  %last = load i32, ptr %is_last
  ret void
}

; CHECK-LABEL: @without(
; CHECK: @__kmpc_dispatch_init_4(ptr null, i32 0, i32 1073741859,
define void @without(ptr %is_last) {
  call void @__kmpc_dispatch_init_4(ptr null, i32 0, i32 1073741859, i32 0, i32 9, i32 1, i32 1)
  call i32 @__kmpc_dispatch_next_4(ptr null, i32 0, ptr %is_last, ptr null, ptr null, ptr null)
  ret void
}
