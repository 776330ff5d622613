; RUN: check-pass make-reducible %s --offload-arch=gfx90a
target triple = "amdgcn-amd-amdhsa"

; Both ways in are edges of one block, and so are both ways out of %left. No value may be lost.
; CHECK-LABEL: @tangled(
; CHECK: %a = phi i32 [ 5, %{{.*}} ], [ 3, %{{.*}} ], [ %a.moved, %irr.guard ]
; CHECK: %a.moved = phi i32 {{.*}}[ 1, %entry
; CHECK: %b.moved = phi i32 [ 4, %left{{.*}} ], [ 2, %entry
define void @tangled(i1 %first) noinline optnone {
entry:
  br i1 %first, label %left, label %right
left:
  %a = phi i32 [ 1, %entry ], [ 3, %left ], [ 5, %right ]
  %stays = call i1 @decide(i32 %a)
  br i1 %stays, label %left, label %right
right:
  %b = phi i32 [ 2, %entry ], [ 4, %left ]
  %ends = call i1 @decide(i32 %b)
  br i1 %ends, label %end, label %left
end:
  ret void
}

; CHECK-LABEL: @plain(
; CHECK-NOT: crit_edge
; CHECK: ret void
define void @plain() {
entry:
  br label %loop
loop:
  %stays = call i1 @decide(i32 0)
  br i1 %stays, label %loop, label %end
end:
  ret void
}

declare i1 @decide(i32)
