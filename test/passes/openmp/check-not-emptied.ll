; RUN: check-pass check-not-emptied %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

; CHECK: gantry-link: error: the target region in 'main' at line 7 always has undefined behaviour
define spir_kernel void @__omp_offloading_1_2_main_l7() {
  unreachable
}
