; RUN: check-pass align-barriers %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; The threads part, and meet again, in each of as many rounds as memory says.
; CHECK-LABEL: @after_a_join(
; CHECK: call void @__gantry_aligned_barrier()
define ptx_kernel void @after_a_join(ptr %data) {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %rounds = load i32, ptr %data
  br label %loop
loop:
  %round = phi i32 [ 0, %entry ], [ %next, %join ]
  %is_its_turn = icmp eq i32 %thread, %round
  br i1 %is_its_turn, label %work, label %join
work:
  switch i32 %thread, label %join [ i32 7, label %fail ]
fail:
  call void @llvm.trap()
  unreachable
join:
  call void @__gantry_unaligned_barrier()
  %next = add i32 %round, 1
  %again = icmp ult i32 %next, %rounds
  br i1 %again, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @on_each_side(
; CHECK-COUNT-2: call void @__gantry_unaligned_barrier()
define ptx_kernel void @on_each_side(ptr %flags) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %own = getelementptr i1, ptr %flags, i32 %thread
  %flag = load i1, ptr %own
  br i1 %flag, label %left, label %right
left:
  call void @__gantry_unaligned_barrier()
  ret void
right:
  call void @__gantry_unaligned_barrier()
  ret void
}

; The way that a thread has come decides where it goes next.
; CHECK-LABEL: @by_its_history(
; CHECK: call void @__gantry_unaligned_barrier()
define ptx_kernel void @by_its_history() {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %is_first = icmp eq i32 %thread, 0
  br i1 %is_first, label %first, label %join
first:
  br label %join
join:
  %was_first = phi i1 [ true, %first ], [ false, %entry ]
  br i1 %was_first, label %wait, label %end
wait:
  call void @__gantry_unaligned_barrier()
  br label %end
end:
  ret void
}

define void @__gantry_aligned_barrier() noinline {
  ret void
}

define void @__gantry_unaligned_barrier() noinline {
  ret void
}
