; RUN: check-pass overlap-loads %s --offload-arch=sm_90
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @sum(
; CHECK-COUNT-3: icmp ult
; CHECK: br i1
; CHECK-NOT: br
; CHECK-COUNT-4: load float
; CHECK: br label
; CHECK: %value = load float
; CHECK-NOT: load
; CHECK: ret float
define float @sum(ptr %in, i32 %first, i32 %stride, i32 %end) {
entry:
  br label %loop
loop:
  %index = phi i32 [ %first, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %at = getelementptr float, ptr %in, i32 %index
  %value = load float, ptr %at
  %more = fadd float %sum, %value
  %next = add i32 %index, %stride
  %again = icmp ult i32 %next, %end
  br i1 %again, label %loop, label %done
done:
  ret float %more
}

; Whether it goes on is known only from what it loads.
; CHECK-LABEL: @search(
; CHECK: load
; CHECK-NOT: load
; CHECK: ret i32
define i32 @search(ptr %in, i32 %stride) {
entry:
  br label %loop
loop:
  %index = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %in, i32 %index
  %value = load i32, ptr %at
  %next = add i32 %index, %stride
  %again = icmp ult i32 %next, %value
  br i1 %again, label %loop, label %done
done:
  ret i32 %index
}
