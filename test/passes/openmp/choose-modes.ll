; RUN: check-pass choose-modes %s --offload-arch=gfx90a
target triple = "amdgcn-amd-amdhsa"

%record = type { { i8, i8, i8, i32, i32, i32, i32, i32, i32 } }

; Only a generic kernel keeps launch mode 1, and it gets room for the main thread's wavefront.
; CHECK: @serial_kernel_environment = {{.*}} i8 3, i32 1, i32 128,
@serial_kernel_environment = constant %record { { i8, i8, i8, i32, i32, i32, i32, i32, i32 }
  { i8 0, i8 0, i8 1, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0 } }
; CHECK: @converted_kernel_environment = {{.*}} i8 3, i32 1, i32 128,
@converted_kernel_environment = constant %record { { i8, i8, i8, i32, i32, i32, i32, i32, i32 }
  { i8 0, i8 0, i8 1, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0 } }
; CHECK: @generic_kernel_environment = {{.*}} i8 1, i32 1, i32 192,
@generic_kernel_environment = constant %record { { i8, i8, i8, i32, i32, i32, i32, i32, i32 }
  { i8 0, i8 0, i8 1, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0 } }
; CHECK: @locks_kernel_environment = {{.*}} i8 2, i32 1, i32 128,
@locks_kernel_environment = constant %record { { i8, i8, i8, i32, i32, i32, i32, i32, i32 }
  { i8 0, i8 0, i8 2, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0 } }
; CHECK: @locks_gantry_needs = {{.*}} [i32 1, i32 0, i32 0, i32 0,

; CHECK-LABEL: define amdgpu_kernel void @serial(
; CHECK: @__gantry_start_kernel(i32 1, i32 0, i32 0,
; CHECK-NOT: barrier
define amdgpu_kernel void @serial(ptr %launch, ptr %out) {
  store i32 1, ptr %out
  ret void
}

; CHECK-LABEL: define amdgpu_kernel void @converted(
; CHECK: %own = alloca i32
; CHECK: @__gantry_start_kernel(i32 2, i32 0, i32 0,
; CHECK: store i32 1, ptr addrspace(5) %own
; CHECK-NEXT: call void @__gantry_aligned_barrier()
; CHECK-NEXT: @__gantry_is_first_thread()
; CHECK: %ticket = atomicrmw
; CHECK-NEXT: store i32 %ticket, ptr addrspace(3) @gantry_result
; CHECK: call void @__gantry_aligned_barrier()
; CHECK-NEXT: %[[TICKET:.+]] = load i32, ptr addrspace(3) @gantry_result
; CHECK-NEXT: call void @region(i32 %[[TICKET]], ptr addrspacecast (ptr addrspace(3) @gantry_local
define amdgpu_kernel void @converted(ptr %launch, ptr %out) {
  %own = alloca i32, addrspace(5)
  %shared = alloca i32, addrspace(5)
  %address = addrspacecast ptr addrspace(5) %shared to ptr
  store i32 1, ptr addrspace(5) %own
  %ticket = atomicrmw add ptr %out, i32 1 monotonic
  call void @region(i32 %ticket, ptr %address)
  ret void
}

; CHECK-LABEL: define amdgpu_kernel void @generic(
; CHECK: @__gantry_start_kernel(i32 0, i32 0, i32 0,
; CHECK: call void @__gantry_run_on_workers(i32 [[NUMBER:[0-9]+]])
; CHECK-NEXT: ret void
; CHECK: call i32 @__gantry_await_work()
; CHECK: i32 [[NUMBER]], label
; CHECK: call void @region(i32 4, ptr %out)
define amdgpu_kernel void @generic(ptr %launch, ptr %out) {
  call void @omp_set_num_threads(i32 4)
  call void @region(i32 4, ptr %out)
  ret void
}

; CHECK-LABEL: define amdgpu_kernel void @locks(
; CHECK: @__gantry_start_kernel(i32 3, i32 1, i32 0,
; CHECK: "amdgpu-flat-work-group-size"="1,1024"
define amdgpu_kernel void @locks(ptr %launch, ptr %lock) "gantry-may-spread" {
  call void @omp_set_lock(ptr %lock)
  ret void
}

define internal void @region(i32 %size, ptr %shared) noinline "gantry-region" {
  ret void
}

declare void @omp_set_num_threads(i32)
declare void @omp_set_lock(ptr)
