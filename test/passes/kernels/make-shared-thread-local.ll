; RUN: check-pass make-shared-thread-local %s --offload-arch=host
target triple = "nvptx64-nvidia-cuda"

; CHECK: @tile = internal thread_local(localdynamic) global [4 x i32] zeroinitializer
@tile = internal addrspace(3) global [4 x i32] undef

; CHECK: @llvm.threadlocal.address.p0(ptr @tile)
define void @f() {
  store i32 1, ptr addrspace(3) @tile
  ret void
}
