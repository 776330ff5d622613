; RUN: check-pass link-fortran-library %s --source=fortran --offload-arch=host

; Only a statement whose status is read waits for the host.
; CHECK-LABEL: define i32 @prints()
; CHECK: call ptr @gantry._FortranAioBeginExternalListOutput(
; CHECK: call i32 @__gantry_end_statement_without_status(
; CHECK: call i32 @gantry._FortranAioEndIoStatement(
define i32 @prints() {
  %first = call ptr @_FortranAioBeginExternalListOutput(i32 6, ptr null, i32 0)
  call i32 @_FortranAioEndIoStatement(ptr %first)
  %second = call ptr @_FortranAioBeginExternalListOutput(i32 6, ptr null, i32 0)
  %status = call i32 @_FortranAioEndIoStatement(ptr %second)
  ret i32 %status
}

; The library lacks one of this statement's calls, so it gets none of them.
; CHECK-LABEL: define void @prints_namelist(
; CHECK: call ptr @_FortranAioBeginExternalListOutput(
; CHECK: call i32 @_FortranAioEndIoStatement(
define void @prints_namelist(ptr %group) {
  %statement = call ptr @_FortranAioBeginExternalListOutput(i32 6, ptr null, i32 0)
  call i1 @_FortranAioOutputNamelist(ptr %statement, ptr %group)
  call i32 @_FortranAioEndIoStatement(ptr %statement)
  ret void
}

; CHECK: define linkonce_odr hidden {{.*}} @gantry._FortranAioBeginExternalListOutput(
; CHECK-NOT: OutputDescriptor
declare ptr @_FortranAioBeginExternalListOutput(i32, ptr, i32)
declare i1 @_FortranAioOutputNamelist(ptr, ptr)
declare i32 @_FortranAioEndIoStatement(ptr)
