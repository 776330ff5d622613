; RUN: check-pass define-indirect-lookup %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK: @__gantry_host_table_functions = protected externally_initialized global { i64, i64 }
@functions = protected global ptr null

; CHECK: define internal ptr @__llvm_omp_indirect_call_lookup(
; CHECK: load ptr, ptr @functions
; CHECK: select i1 {{.*}}, ptr %0
declare ptr @__llvm_omp_indirect_call_lookup(ptr)
