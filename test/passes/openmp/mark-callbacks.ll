; RUN: check-pass mark-callbacks %s --offload-arch=spirv64
target triple = "nvptx64-nvidia-cuda"

; CHECK: define void @body() #[[MARK:[0-9]+]]
define void @body() {
  ret void
}

; CHECK: define void @starter() {
define void @starter() {
  call void @__kmpc_omp_task_alloc(ptr @body)
  ret void
}

; CHECK: attributes #[[MARK]] = { "gantry-callback" }
declare void @__kmpc_omp_task_alloc(ptr)
