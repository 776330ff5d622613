; RUN: check-pass avoid-half-registers %s --offload-arch=gfx1100
; RUN: gantry-link --passes=avoid-half-registers --offload-arch=gfx90a %s | not grep real-true16
target triple = "amdgcn-amd-amdhsa"

define void @of_the_program() "target-features"="+dpp" {
  ret void
}

define void @of_the_runtime() {
  ret void
}

; CHECK: "target-features"="+dpp,-real-true16"
; CHECK: "target-features"="-real-true16"
