; RUN: check-pass share-variables %s --offload-arch=sm_90 --for-library
; An executable's code stays direct.
; RUN: gantry-link --offload-arch=sm_90 --passes=share-variables %s | not grep __gantry_
target triple = "nvptx64-nvidia-cuda"

@table = weak protected global [4 x i32] zeroinitializer, align 16
@unexported = internal global i32 0
; CHECK: @view = internal externally_initialized global
@view = internal constant { i64, ptr } { i64 1, ptr getelementptr (i8, ptr @table, i64 8) }
; CHECK: @__gantry_address_table = protected externally_initialized global { ptr, ptr } { ptr @table, ptr getelementptr (i8, ptr @view, i64 8) }
; CHECK-NOT: @__gantry_address_{{.*}} =

; CHECK-LABEL: @kernel(
; CHECK: [[HOME:%.*]] = load ptr addrspace(1), ptr @__gantry_address_table, {{.*}}!invariant.load {{.*}}!align
; CHECK: [[GENERIC:%.*]] = addrspacecast ptr addrspace(1) [[HOME]] to ptr
; CHECK: getelementptr i8, ptr [[GENERIC]], i64 4
; CHECK: store ptr @view, ptr @unexported
define protected ptx_kernel void @kernel() {
  store i32 1, ptr getelementptr (i8, ptr @table, i64 4)
  store ptr @view, ptr @unexported
  ret void
}
