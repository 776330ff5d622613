; RUN: check-pass count-held-parameters %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

@kernel_kernel_environment = constant i8 0

; Three words for the loop, and two for the one field that outlives its block.
; CHECK: "gantry-held-words"="5"
define ptx_kernel void @kernel(ptr %launch, ptr %tables) "gantry-one-loop" {
  %field = getelementptr i8, ptr %tables, i64 8
  %keys = load ptr, ptr %field
  %any = load i1, ptr %tables
  br i1 %any, label %outer, label %end
outer:
  br label %inner
inner:
  %again = load i1, ptr %keys
  br i1 %again, label %inner, label %latch
latch:
  br i1 %again, label %outer, label %end
end:
  ret void
}
