// The link warns of a kernel that spills heavily, and the summary gives the figure.
// REQUIRES: compiler, gantry-runtime, O2, clang-22
// DEFINE: %{link} = gantry-cc -O2 %s -o %t.other -I%S/../include
// DEFINE: %{check} = FileCheck %s --implicit-check-not=warning
//
// RUN: %{link} --offload-arch=gfx942 2>&1 | %{check} -DCHIP=gfx942
// RUN: %{link} --offload-arch=gfx942 -Xoffload-linker --no-spill-warnings 2>&1 | not grep .
// RUN: %{link} --offload-arch=gfx942 -O0 2>&1 | not grep .
// RUN: %if cuda-12 %{ %{link} --cuda-path=%deps/cuda-12 --offload-arch=sm_90 2>&1 | %{check} -DCHIP=sm_90 %}
// CHECK: gantry-link: warning: the target region in crowded, line [[#]], spills [[#]] bytes of registers for each thread on [[CHIP]]
//
// RUN: %cc %s -o %t && env GANTRY_SUMMARY=on %run %t 2>&1 | FileCheck %s --check-prefix=ANY %if cuda || amdgpu %{ --check-prefix=GPU %}
// ANY: registers spills private
// GPU-DAG: s {{[0-9]+ +[0-9]+ +[0-9]+ +[1-9][0-9][0-9]+ .*}} the target region in crowded
// GPU-DAG: s {{[0-9]+ +[0-9]+ +[0-9]+ +0 .*}} the target region in roomy
// GPU-DAG: The target region in crowded, line [[#]], spills {{.*}} of registers for each thread.

#include "expect.h"

enum { kLive = 120, kCount = 64 };
static unsigned long in[kCount + kLive], out[kCount];
static int rounds;

#pragma omp begin declare target
__attribute__((always_inline)) static inline unsigned long mix(const unsigned long* from,
                                                               int count) {
  unsigned long live[kLive], sum = 0;
#pragma unroll
  for (int k = 0; k < kLive; k++) {
    live[k] = from[k];
  }
  for (int round = 0; round < count; round++) {
#pragma unroll
    for (int k = 0; k < kLive; k++) {
      live[k] += live[(k + 1) % kLive] ^ round;
    }
  }
#pragma unroll
  for (int k = 0; k < kLive; k++) {
    sum += live[k];
  }
  return sum;
}
#pragma omp end declare target

// So large a team leaves each thread 64 registers on NVIDIA, and 128 on AMD.
static void crowded(void) {
#pragma omp target teams distribute parallel for thread_limit(1024)
  for (int i = 0; i < kCount; i++) {
    out[i] = mix(in + i, rounds);
  }
}

static void roomy(void) {
#pragma omp target teams distribute parallel for thread_limit(1024)
  for (int i = 0; i < kCount; i++) {
    in[i] = i;
  }
}

int main(void) {
  rounds = scaled(1000, 2);
  roomy();
  crowded();
  EXPECT_EQ(out[3], mix(in + 3, rounds));
  return finish();
}
