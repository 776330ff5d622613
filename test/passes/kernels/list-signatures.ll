; RUN: gantry-link --passes=list-signatures --offload-arch=sm_90 %s --manifest=%t -o /dev/null
; RUN: tail -c 56 %t | od -A n -t u8 -w56 | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; A count, and then an offset and a size for each. A pointer's alignment is not that of its target.
; CHECK: 3 0 1 8 8 32 40
define ptx_kernel void @kernel(i1 %flag, ptr align 64 %data, ptr byval([40 x i8]) align 32 %whole) {
  ret void
}
