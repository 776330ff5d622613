; RUN: check-pass use-library-maths %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK: call void @__gantry_csin_f64(ptr [[RESULT:%.+]], double %x, double %y)
; CHECK-NEXT: load { double, double }, ptr [[RESULT]]
; CHECK: [[REAL:%.+]] = extractvalue [2 x float] %z, 0
; CHECK: [[IMAGINARY:%.+]] = extractvalue [2 x float] %z, 1
; CHECK: [[WIDE:%.+]] = sext i32 %n to i64
; CHECK: call void @__gantry_cpowi_f32(ptr {{.*}}, float [[REAL]], float [[IMAGINARY]], i64 [[WIDE]])
; CHECK: call void @__gantry_cabs_f64(
; CHECK-NEXT: load double
; CHECK: call double @__gantry_jn(i32 %n, double %x)
define void @f(double %x, double %y, [2 x float] %z, i32 %n) {
  %a = call { double, double } @csin(double %x, double %y)
  %b = call [2 x float] @_FortranAcpowi([2 x float] %z, i32 %n)
  %c = call double @__ocml_cabs_f64({ double, double } %a)
  %d = call double @jn(i32 %n, double %x)
  ret void
}

declare { double, double } @csin(double, double)
declare [2 x float] @_FortranAcpowi([2 x float], i32)
declare double @__ocml_cabs_f64({ double, double })
declare double @jn(i32, double)
