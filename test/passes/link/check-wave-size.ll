; RUN: check-pass check-wave-size %s --offload-arch=gfx1100
; RUN: gantry-link --passes=check-wave-size --offload-arch=gfx90a %s | grep 'define void @wide'
target triple = "amdgcn-amd-amdhsa"

; CHECK: error: {{.*}}'wide' is compiled for waves of 64, and OpenMP on a gfx1100 has waves of 32
define void @wide() "target-features"="+wavefrontsize64" {
  ret void
}
