; The compiler runs this pass, so the test loads it into opt.
; RUN: opt -load-pass-plugin %host-passes -passes=defer-waits,verify -S %s -o %t
; RUN: FileCheck %s --input-file %t --implicit-check-not='call void @__tgt_' --implicit-check-not='{{^}}define'
; A second run changes nothing.
; RUN: opt -load-pass-plugin %host-passes -passes=defer-waits -S %t | grep -c 'call void @__tgt_' > %t.count
; RUN: grep -c 'call void @__tgt_' %t | diff - %t.count
target triple = "x86_64-unknown-linux-gnu"

@flag = global i32 0
@callback = global ptr @step

declare i32 @__tgt_target_kernel() nounwind
declare i32 @omp_target_memcpy() nounwind
declare void @timer()
declare double @exp(double) nounwind willreturn memory(errnomem: write)
declare i32 @personality(...)

; CHECK-LABEL: define dso_local void @alone(
define dso_local void @alone() {
  call i32 @__tgt_target_kernel()
  call void @timer()
  call i32 @__tgt_target_kernel()
  ret void
}

; CHECK-LABEL: define dso_local void @harmless_between(
; CHECK: br i1 %can_defer
; CHECK: call void @__tgt_defer_next()
; CHECK: call i32 @__tgt_target_kernel()
; CHECK: call i32 @omp_target_memcpy()
define dso_local void @harmless_between(ptr %data) {
  call i32 @__tgt_target_kernel()
  %x = call double @exp(double 1.0)
  store double %x, ptr %data
  call void @llvm.memset.p0.i64(ptr %data, i8 0, i64 8, i1 false)
  call void @computes(ptr %data)
  call i32 @omp_target_memcpy()
  call void @timer()
  ret void
}

; CHECK-LABEL: define dso_local void @computes(
define dso_local void @computes(ptr %data) {
  store i32 1, ptr %data
  call void @computes(ptr %data)
  ret void
}

; CHECK-LABEL: define dso_local void @calls_timer(
define dso_local void @calls_timer() {
  call void @timer()
  ret void
}

; CHECK-LABEL: define void @interposable(
define void @interposable() {
  ret void
}

; CHECK-LABEL: define weak dso_local void @replaceable(
define weak dso_local void @replaceable() {
  call i32 @__tgt_target_kernel()
  ret void
}

; The first region is deferred, since one path leads to the second. Every other path waits.
; CHECK-LABEL: define dso_local void @observers(
; CHECK: call void @__tgt_defer_next()
define dso_local void @observers(i32 %which, ptr %pointer) {
  call i32 @__tgt_target_kernel()
  switch i32 %which, label %region [i32 0, label %atomic  i32 1, label %volatile
    i32 2, label %fence  i32 3, label %assembly  i32 4, label %indirect  i32 5, label %own
    i32 6, label %interposed  i32 7, label %replaced  i32 8, label %counter  i32 9, label %return]
region:
  call i32 @__tgt_target_kernel()
  ret void
; CHECK: call void @__tgt_finish_deferred()
; CHECK: load atomic
atomic:
  load atomic i32, ptr @flag monotonic, align 4
  ret void
; CHECK: call void @__tgt_finish_deferred()
; CHECK: store volatile
volatile:
  store volatile i32 1, ptr @flag
  ret void
; CHECK: call void @__tgt_finish_deferred()
; CHECK: fence release
fence:
  fence release
  ret void
; CHECK: call void @__tgt_finish_deferred()
; CHECK: call void asm
assembly:
  call void asm "rdtsc", ""() memory(none)
  ret void
; CHECK: call void @__tgt_finish_deferred()
; CHECK: call void %pointer()
indirect:
  call void %pointer()
  ret void
; CHECK: call void @__tgt_finish_deferred()
; CHECK: call void @calls_timer()
own:
  call void @calls_timer()
  ret void
; CHECK: call void @__tgt_finish_deferred()
; CHECK: call void @interposable()
interposed:
  call void @interposable()
  ret void
; CHECK: call void @__tgt_finish_deferred()
; CHECK: call void @replaceable()
replaced:
  call void @replaceable()
  ret void
; CHECK: call void @__tgt_finish_deferred()
; CHECK: @llvm.readcyclecounter()
counter:
  call i64 @llvm.readcyclecounter()
  ret void
; CHECK: call void @__tgt_finish_deferred()
; CHECK: ret void
return:
  ret void
}

; Unknown callers keep the original, which waits.
; CHECK-LABEL: define dso_local void @step(
define dso_local void @step() {
  call i32 @__tgt_target_kernel()
  ret void
}

; No call of this is left, so only its copy is.
define internal void @own_step() {
  call void @timer()
  call void @step()
  ret void
}

; A loop of unknown calls waits only in its first round.
; CHECK-LABEL: define dso_local void @loops(
; CHECK: call void @step.deferring()
; CHECK: call void @own_step.deferring()
; CHECK: [[FLAG:%is_unfinished.*]] = phi i1 [ %can_defer, %regions ], [ false, %{{.*}} ]
; CHECK-NEXT: br i1 [[FLAG]]
; CHECK: call void @__tgt_finish_deferred()
; CHECK: call void @step()
define dso_local void @loops(i1 %again) {
  br label %regions
regions:
  call void @step()
  call void @own_step()
  br i1 %again, label %regions, label %calls
calls:
  call void @timer()
  br i1 %again, label %calls, label %end
end:
  call void @step()
  ret void
}

; CHECK-LABEL: define dso_local void @unwinds(
; CHECK: landingpad
; CHECK: call void @__tgt_defer_next()
; CHECK: call void @__tgt_finish_deferred()
; CHECK: resume
define dso_local void @unwinds(i1 %again) personality ptr @personality {
  invoke void @timer() to label %end unwind label %cleanup
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  br label %regions
regions:
  call i32 @__tgt_target_kernel()
  br i1 %again, label %regions, label %onwards
onwards:
  resume { ptr, i32 } %exception
end:
  ret void
}

; CHECK-LABEL: define dso_local void @unoptimised(
define dso_local void @unoptimised() noinline optnone {
  call i32 @__tgt_target_kernel()
  call i32 @__tgt_target_kernel()
  ret void
}

; CHECK-LABEL: define internal void @step.deferring(
; CHECK: call void @__tgt_defer_next()

; CHECK-LABEL: define internal void @own_step.deferring(
; CHECK: call void @__tgt_finish_deferred()
; CHECK: call void @timer()
; CHECK: call void @step.deferring()

; CHECK: declare extern_weak void @__tgt_finish_deferred()
; CHECK: declare extern_weak void @__tgt_defer_next()
