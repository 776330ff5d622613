// No floating-point atomic is lost in the host's memory, however the program is built. A gfx90a
// drops its own instructions for them there, and the simulator stops a kernel that uses one.
// RUN: %cc %s -o %t && env HSA_XNACK=1 %run %t
//
// DEFINE: %{plain} = %cached %clang -O2 -I%S/../include
// RUN: %{plain} --config=%build/lib/gantry/%clang.cfg --offload-arch=%arch %s -o %t.plain
// RUN: env HSA_XNACK=1 %run %t.plain
//
// A user who keeps atomics to device memory can have the instructions back.
// RUN: %if gfx90a && clang-22 %{ %cc -munsafe-fp-atomics %s -o %t.unsafe %}
// RUN: %if gfx90a && clang-22 %{ env HSA_XNACK=1 not %run %t.unsafe 2>&1 | FileCheck %s %}
// CHECK: broken rule 'dropped-atomic'

#include "expect.h"

#pragma omp requires unified_shared_memory

enum { kCount = 512 };

static void add_to(double* wide, float* narrow, double* most) {
  *wide = *narrow = *most = 0;
#pragma omp target teams distribute parallel for is_device_ptr(wide, narrow, most)
  for (int i = 0; i < kCount; i++) {
    const double value = i;
#pragma omp atomic
    *wide += 1;
#pragma omp atomic
    *narrow += 2;
    __atomic_fetch_max(most, value, __ATOMIC_RELAXED);
  }
  EXPECT_EQ(*wide, kCount);
  EXPECT_EQ(*narrow, 2 * kCount);
  EXPECT_EQ(*most, kCount - 1);
}

static void on_the_stack(void) {
  double wide, most;
  float narrow;
  add_to(&wide, &narrow, &most);
}

static void in_pinned_memory(void) {
  double* pinned = omp_alloc(3 * sizeof(double), llvm_omp_target_host_mem_alloc);
  add_to(pinned, (float*)(pinned + 1), pinned + 2);
  omp_free(pinned, llvm_omp_target_host_mem_alloc);
}

int main(int argc, char** argv) {
  CASE(on_the_stack);
  CASE(in_pinned_memory);
  return finish();
}
