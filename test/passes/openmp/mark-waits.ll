; RUN: check-pass mark-waits %s --offload-arch=gfx90a
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @spins(
; CHECK: loop.again:
; CHECK-NEXT: call void @__gantry_pause()
; CHECK-NEXT: br label %loop
define void @spins(ptr %flag) {
entry:
  br label %loop
loop:
  %seen = load atomic i32, ptr %flag acquire, align 4
  %again = icmp eq i32 %seen, 0
  br i1 %again, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @flushes(
; CHECK: call void @__gantry_pause()
define void @flushes(ptr %flag) {
entry:
  br label %loop
loop:
  call void @__kmpc_flush(ptr null)
  %seen = load i32, ptr %flag
  %again = icmp eq i32 %seen, 0
  br i1 %again, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @unoptimized(
; CHECK: call void @__gantry_pause()
define void @unoptimized(ptr %flag, ptr %step) noinline optnone {
entry:
  br label %loop
loop:
  %zero = load i32, ptr %step
  %seen = atomicrmw add ptr %flag, i32 %zero monotonic
  %again = icmp eq i32 %seen, 0
  br i1 %again, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @two_ways_in(
; CHECK: call void @__gantry_pause()
define void @two_ways_in(ptr %flag, i1 %way) {
entry:
  br i1 %way, label %first, label %second
first:
  %seen = load volatile i1, ptr %flag
  br i1 %seen, label %end, label %second
second:
  br label %first
end:
  ret void
}

; None of the others waits.
; CHECK-NOT: call void @__gantry_pause()
define void @searches(ptr %flag) {
entry:
  br label %loop
loop:
  %at = phi ptr [ %flag, %entry ], [ %next, %loop ]
  %next = getelementptr i32, ptr %at, i32 1
  %seen = load volatile i32, ptr %at
  %again = icmp eq i32 %seen, 0
  br i1 %again, label %loop, label %end
end:
  ret void
}

define void @meets_the_team(ptr %flag) {
entry:
  br label %loop
loop:
  call void @__kmpc_barrier(ptr null, i32 0)
  %seen = load volatile i32, ptr %flag
  %again = icmp eq i32 %seen, 0
  br i1 %again, label %loop, label %end
end:
  ret void
}

define void @retries_an_update(ptr %flag) {
entry:
  br label %loop
loop:
  %old = load atomic i32, ptr %flag monotonic, align 4
  %new = mul i32 %old, 3
  %pair = cmpxchg ptr %flag, i32 %old, i32 %new monotonic monotonic
  %swapped = extractvalue { i32, i1 } %pair, 1
  %seen = zext i1 %swapped to i32
  %again = icmp eq i32 %seen, 0
  br i1 %again, label %loop, label %end
end:
  ret void
}

declare void @__kmpc_flush(ptr)
declare void @__kmpc_barrier(ptr, i32)
