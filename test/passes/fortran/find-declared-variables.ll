; RUN: check-pass find-declared-variables %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

@declared = protected global i32 0
@plain = external global i32
@linked = external global i32
@linked_decl_tgt_ref_ptr = weak protected global ptr null

; CHECK: store i32 1, ptr @declared
; CHECK: store i32 2, ptr %copy
; CHECK: [[MAPPED:%.+]] = load ptr, ptr @linked_decl_tgt_ref_ptr
; CHECK: store i32 3, ptr [[MAPPED]]
define void @f(ptr %copy) {
  %first = call ptr @__gantry_declared_or(ptr @declared, ptr %copy)
  store i32 1, ptr %first
  %second = call ptr @__gantry_declared_or(ptr @plain, ptr %copy)
  store i32 2, ptr %second
  store i32 3, ptr @linked
  ret void
}

declare ptr @__gantry_declared_or(ptr, ptr)
