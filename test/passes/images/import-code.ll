; RUN: rm -rf %t && split-file %s %t && mkdir %t/code
; RUN: gantry-link --offload-arch=sm_90 --passes=export-code --export-to=%t/code %t/library.ll
; RUN: llvm-objcopy -I binary -O elf64-x86-64 %t/library.ll %t/library.so
; RUN: llvm-objcopy --add-section=.gantry.code.sm_90=%t/code/.gantry.code.sm_90 %t/library.so
; RUN: env INPUT=%t/program.ll check-pass import-code %s --offload-arch=sm_90 \
; RUN:   --import-from=%t/library.so

; CHECK: @__gantry_imported_[[ID:[0-9a-f]+]] = protected externally_initialized global [5 x i64]
; CHECK: @__gantry_imports = {{.*}} c"[[ID]] calls_back\0A[[ID]] __omp_offloading_1_2_count_l3\0A
; CHECK-NOT: @calls =
; CHECK-NOT: @plain_kernel
; CHECK-DAG: define weak_odr protected ptx_kernel void @calls_back(
; CHECK-DAG: define internal void @count() !gantry.word
; CHECK-DAG: load ptr addrspace(1), ptr getelementptr {{.*}}@__gantry_imported_[[ID]]

; The library's kernel may leave a function in `hook` that this image lacks, unless the image has
; taken that kernel over, as only an executable does.
; RUN: gantry-link --offload-arch=sm_90 --passes=import-code --for-library %t/program.ll \
; RUN:   --import-from=%t/library.so | FileCheck %s --check-prefix=LIBRARY
; LIBRARY: only the kernels of its own library can call 'run_hook' on a GPU: {{.*}} 'hook'
; LIBRARY-NOT: @calls_back

;--- library.ll
target triple = "nvptx64-nvidia-cuda"

@calls = internal global i32 0
@hook = internal global ptr null
@__omp_offloading_1_2_count_l3 = protected constant ptr @count
@__omp_offloading_1_2_run_hook_l4 = protected constant ptr @run_hook

define hidden void @count() {
  store i32 1, ptr @calls
  ret void
}

define hidden void @run_hook() {
  %hook = load ptr, ptr @hook
  call void %hook()
  ret void
}

define hidden void @unmarked() {
  ret void
}

define weak_odr protected ptx_kernel void @calls_back(ptr %pointer) {
  store ptr @unmarked, ptr @hook
  call void %pointer()
  ret void
}

define weak_odr protected ptx_kernel void @plain_kernel() {
  ret void
}

;--- program.ll
target triple = "nvptx64-nvidia-cuda"

@__omp_offloading_5_6_own_l7 = protected constant ptr @own

define hidden void @own(ptr %pointer) {
  call void %pointer()
  ret void
}
