; RUN: check-pass optimize-possible-waits %s --offload-arch=gfx90a
target triple = "amdgcn-amd-amdhsa"

; CHECK: define i32 @looks(ptr %flag) {
define i32 @looks(ptr %flag) noinline optnone {
  %seen = load atomic i32, ptr %flag acquire, align 4
  ret i32 %seen
}

; CHECK: define void @calls_it(ptr %flag) {
define void @calls_it(ptr %flag) noinline optnone {
  call i32 @looks(ptr %flag)
  ret void
}

; CHECK: define void @counts(ptr %counter) #[[KEPT:[0-9]+]]
define void @counts(ptr %counter) noinline optnone {
  atomicrmw add ptr %counter, i32 1 monotonic
  ret void
}

; CHECK: attributes #[[KEPT]] = { noinline optnone }
