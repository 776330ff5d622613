; RUN: rm -rf %t && mkdir %t
; RUN: check-pass export-code %s --offload-arch=gfx90a:xnack+ --export-to=%t
; RUN: llvm-dis < %t/.gantry.code.gfx90a+xnack | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

@calls = internal addrspace(1) global i32 0
@unreached = protected addrspace(1) global i32 0
@step = internal addrspace(4) constant i32 1
@__omp_offloading_1_2_count_l3 = protected addrspace(1) constant ptr @count

; CHECK: @__gantry_exports = {{.*}} { i64 {{-?[0-9]+}}, ptr @count, ptr addrspace(1) @calls }
; CHECK: define hidden void @count(
define hidden void @count() {
  %step = load i32, ptr addrspace(4) @step
  store i32 %step, ptr addrspace(1) @calls
  ret void
}
