; RUN: check-pass list-pointers %s --offload-arch=sm_90
; A kernel with no line here has no record, and so is always waited for.
; RUN: gantry-link --passes=list-pointers --offload-arch=sm_90 %s | grep -c _gantry_needs | grep -x 5
target triple = "nvptx64-nvidia-cuda"

@direct_kernel_environment = constant { { i8, i8, i8 } } zeroinitializer
@loaded_kernel_environment = constant { { i8, i8, i8 } } zeroinitializer
@through_locals_kernel_environment = constant { { i8, i8, i8 } } zeroinitializer
@overwritten_kernel_environment = constant { { i8, i8, i8 } } zeroinitializer
@own_kernel_environment = constant { { i8, i8, i8 } } zeroinitializer
@twice_kernel_environment = constant { { i8, i8, i8 } } zeroinitializer
@indexed_kernel_environment = constant { { i8, i8, i8 } } zeroinitializer
@computed_kernel_environment = constant { { i8, i8, i8 } } zeroinitializer
@kept_kernel_environment = constant { { i8, i8, i8 } } zeroinitializer
@byte_by_byte_kernel_environment = constant { { i8, i8, i8 } } zeroinitializer
@prints_kernel_environment = constant { { i8, i8, i8 } } zeroinitializer
@variable = global ptr null

; A pointer that is only compared is not listed.
; CHECK-DAG: @direct_gantry_pointers = {{.*}} [i32 0, i32 -1, i32 2, i32 -1]
define ptx_kernel void @direct(ptr %launch, ptr %out, ptr %compared, i64 %number) {
  %same = icmp eq ptr %out, %compared
  %other = inttoptr i64 %number to ptr
  %chosen = select i1 %same, ptr %out, ptr %other
  call void @fill(ptr %chosen, i64 %number)
  ret void
}

define internal void @fill(ptr %to, i64 %index) {
  %element = getelementptr i32, ptr %to, i64 %index
  store i32 1, ptr %element
  ret void
}

; CHECK-DAG: @loaded_gantry_pointers = {{.*}} [i32 0, i32 16, i32 0, i32 -1]
define ptx_kernel void @loaded(ptr %launch, ptr %object) {
  %field = getelementptr i8, ptr %object, i64 16
  %data = load ptr, ptr %field
  call void @fill(ptr %data, i64 0)
  ret void
}

; CHECK-DAG: @through_locals_gantry_pointers = {{.*}} [i32 0, i32 8, i32 0, i32 -1]
define ptx_kernel void @through_locals(ptr %launch, ptr %object, ptr %unused) {
  %copy = alloca [3 x ptr]
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %object, i64 16, i1 false)
  %third = getelementptr ptr, ptr %copy, i64 2
  store ptr %unused, ptr %third
  %second = getelementptr ptr, ptr %copy, i64 1
  %data = load ptr, ptr %second
  store i32 1, ptr %data
  ret void
}

; CHECK-DAG: @overwritten_gantry_pointers = {{.*}} [i32 0, i32 0, i32 0, i32 -1, i32 1, i32 -1]
define ptx_kernel void @overwritten(ptr %launch, ptr %object, ptr %other) {
  store ptr %other, ptr %object
  %data = load ptr, ptr %object
  store i32 1, ptr %data
  ret void
}

; CHECK-DAG: @own_gantry_needs = {{.*}} [i32 0, i32 0, i32 0, i32 0, i32 0, i32 1
define ptx_kernel void @own(ptr %launch) {
  call float asm "rcp.approx.ftz.f32 $0,$1;", "=f,f"(float 2.0) memory(none)
  %block = call ptr @malloc(i64 4)
  store i32 1, ptr %block
  store ptr %block, ptr @variable
  ret void
}

define ptx_kernel void @twice(ptr %launch, ptr %object) {
  %next = load ptr, ptr %object
  %data = load ptr, ptr %next
  store i32 1, ptr %data
  ret void
}

define ptx_kernel void @indexed(ptr %launch, ptr %rows, i64 %index) {
  %place = getelementptr ptr, ptr %rows, i64 %index
  %row = load ptr, ptr %place
  store i32 1, ptr %row
  ret void
}

define ptx_kernel void @computed(ptr %launch, i64 %number) {
  %address = xor i64 %number, -1
  %data = inttoptr i64 %address to ptr
  store i32 1, ptr %data
  ret void
}

define ptx_kernel void @kept(ptr %launch) {
  %data = load ptr, ptr @variable
  store i32 1, ptr %data
  ret void
}

define ptx_kernel void @byte_by_byte(ptr %launch, i8 %byte, i64 %index) {
  %local = alloca ptr
  %place = getelementptr i8, ptr %local, i64 %index
  store i8 %byte, ptr %place
  %data = load ptr, ptr %local
  store i32 1, ptr %data
  ret void
}

define ptx_kernel void @prints(ptr %launch) {
  call i32 @vprintf(ptr @variable, ptr null)
  ret void
}

declare ptr @malloc(i64)
declare i32 @vprintf(ptr, ptr)
