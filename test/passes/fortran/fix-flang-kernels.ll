; RUN: check-pass fix-flang-kernels %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

%record = type { { i8, i8, i8, i32, i32, i32, i32, i32, i32 } }

; A store in serial code changes the launch mode from 2 to 1.
; CHECK: @stores_kernel_environment = {{.*}} { i8 0, i8 0, i8 1,
@stores_kernel_environment = constant %record { { i8, i8, i8, i32, i32, i32, i32, i32, i32 }
  { i8 0, i8 0, i8 2, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0 } }
; CHECK: @prepares_kernel_environment = {{.*}} { i8 0, i8 0, i8 2,
@prepares_kernel_environment = constant %record { { i8, i8, i8, i32, i32, i32, i32, i32, i32 }
  { i8 0, i8 0, i8 2, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0 } }

; CHECK: define ptx_kernel void @stores(ptr %out) #[[SERIAL:[0-9]+]]
; CHECK: call i32 @omp_get_team_num()
; CHECK-NOT: call void @__kmpc_distribute
; CHECK: icmp ult i64 %{{.*}}, 9
define ptx_kernel void @stores(ptr %out) {
  store i32 1, ptr %out
  call void @__kmpc_distribute_static_loop_4u(ptr null, ptr @stores.body, ptr %out, i32 9)
  ret void
}

define internal void @stores.body(i32 %iteration, ptr %shared) {
  ret void
}

; CHECK: define ptx_kernel void @prepares() #[[SPMD:[0-9]+]]
define ptx_kernel void @prepares() {
  %local = alloca i32
  store i32 1, ptr %local
  ret void
}

declare void @__kmpc_distribute_static_loop_4u(ptr, ptr, ptr, i32)

; CHECK: attributes #[[SERIAL]] = { "gantry-fortran" }
; CHECK: attributes #[[SPMD]] = { "gantry-fortran" "gantry-spmd" }
