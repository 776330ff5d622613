; RUN: check-pass lower-stack-queries %s --offload-arch=spirv64
target triple = "spirv64-intel"

; CHECK: ret i64 400
define i64 @f() {
  %small = alloca i32
  %large = alloca [100 x i32]
  %bytes = call i64 @__gantry_largest_local()
  ret i64 %bytes
}

declare i64 @__gantry_largest_local()
