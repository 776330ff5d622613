; RUN: check-pass break-type-cycles %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK: @_Qtype = internal global { i64, ptr, ptr } { i64 8, ptr null, ptr @_Qname }
; CHECK: @_Qcomponents = internal constant [1 x ptr] [ptr @_Qtype]
; CHECK: @llvm.global_ctors = {{.*}} @close_type_cycles
@_Qtype = internal constant { i64, ptr, ptr } { i64 8, ptr @_Qcomponents, ptr @_Qname }
@_Qcomponents = internal constant [1 x ptr] [ptr @_Qtype]
@_Qname = internal constant [4 x i8] c"node"

; CHECK: define internal void @close_type_cycles()
; CHECK-NEXT: store ptr @_Qcomponents, ptr getelementptr {{.*}} @_Qtype, i32 0, i32 1)
; CHECK-NEXT: ret void
