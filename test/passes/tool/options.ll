; RUN: gantry-link --offload-arch=sm_90 --level=3 --print-pipeline | FileCheck %s --check-prefix=LIST
; LIST: {{^}}link-runtime{{$}}
; LIST: optimize: always-inline,lto<O3>

; RUN: gantry-link --offload-arch=sm_90 --passes=internalize,drop-unused --print-after=internalize \
; RUN:   %s -o %t 2>&1 | FileCheck %s --check-prefix=AFTER
; RUN: not grep unused %t
; AFTER: ; IR after internalize
; AFTER: define internal void @unused()
; AFTER-NOT: IR after

; RUN: not gantry-link --offload-arch=sm_90 --passes=internalise %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; RUN: not gantry-link --offload-arch=sm_90 --print-after=internalise --emit-llvm %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: gantry-link: error: unknown pass 'internalise'; the passes are {{.*}}, internalize,

; RUN: not gantry-link --offload-arch=sm_90 --passes= %t.absent 2>&1 | FileCheck %s --check-prefix=ABSENT
; ABSENT: gantry-link: error: cannot read {{.*}}absent

; RUN: not gantry-link --offload-arch=sm_90 --passes= -mllvm=-no-such %s 2>&1 | FileCheck %s --check-prefix=LLVM
; LLVM: gantry-link: error: LLVM refuses an option: {{.*}}-no-such

target triple = "nvptx64-nvidia-cuda"

define hidden void @unused() {
  ret void
}
