// No atomic is lost in the host's memory, however the program is built. A gfx90a or a gfx1100 drops
// most of its own instructions for them there, and the simulator stops a kernel that uses one.
// DEFINE: %{memory} = %if !radeon %{ -DUNIFIED %}
// RUN: %cc %{memory} %s -o %t && env HSA_XNACK=1 %run %t
// RUN: %cxx %{memory} -x c++ %s -o %t.cxx && env HSA_XNACK=1 %run %t.cxx
//
// DEFINE: %{plain} = %cached %clang -O2 -I%S/../include %{memory}
// RUN: %{plain} --config=%build/lib/gantry/%clang.cfg --offload-arch=%arch %s -o %t.plain
// RUN: env HSA_XNACK=1 %run %t.plain
//
// A user who keeps atomics to device memory can have the instructions back.
// DEFINE: %{stops} = env HSA_XNACK=1 not %run %t.unsafe
// RUN: %if !gfx942 && clang-22 %{ %cc -munsafe-fp-atomics %{memory} %s -o %t.unsafe %}
// RUN: %if !gfx942 && clang-22 %{ %{stops} reals 2>&1 | FileCheck %s -DKIND=floating-point %}
// RUN: %if !gfx942 && clang-22 && gantry-runtime \
// RUN:   %{ %{stops} integers 2>&1 | FileCheck %s -DKIND=PCIe %}
// CHECK: broken rule 'dropped-atomic': {{.*}} [[KIND]]

#include "expect.h"

#ifdef UNIFIED
#pragma omp requires unified_shared_memory
#endif

enum { kCount = 512 };

typedef struct {
  double wide, most;
  float narrow;
  unsigned any, all, odd;
  int left, least;
  long long greatest;
  unsigned char byte;
} Totals;

static void in_each_memory(void (*update)(Totals*)) {
#ifdef UNIFIED
  Totals on_the_stack = {0};
  update(&on_the_stack);
#endif
  const omp_allocator_handle_t allocators[] = {llvm_omp_target_host_mem_alloc,
                                               llvm_omp_target_shared_mem_alloc};
  for (int i = 0; i < 2; i++) {
    Totals* totals = (Totals*)omp_calloc(1, sizeof(Totals), allocators[i]);
    update(totals);
    omp_free(totals, allocators[i]);
  }
}

static void update_reals(Totals* totals) {
#pragma omp target teams distribute parallel for is_device_ptr(totals)
  for (int i = 0; i < kCount; i++) {
    const double value = i;
#pragma omp atomic
    totals->wide += 1;
#pragma omp atomic
    totals->narrow += 2;
    __atomic_fetch_max(&totals->most, value, __ATOMIC_RELAXED);
  }
  EXPECT_EQ(totals->wide, kCount);
  EXPECT_EQ(totals->narrow, 2 * kCount);
  EXPECT_EQ(totals->most, kCount - 1);
}

static void update_integers(Totals* totals) {
  totals->all = ~0U;
#pragma omp target teams distribute parallel for is_device_ptr(totals)
  for (int i = 0; i < kCount; i++) {
    const unsigned bit = 1U << i % 20;
    const int negative = -i;
#pragma omp atomic
    totals->any |= bit;
#pragma omp atomic
    totals->all &= ~bit;
#pragma omp atomic
    totals->odd ^= bit;
#pragma omp atomic
    totals->left -= i;
#pragma omp atomic compare
    totals->least = totals->least > negative ? negative : totals->least;
    __atomic_fetch_max(&totals->greatest, (long long)i << 32, __ATOMIC_RELAXED);
    __atomic_fetch_or(&totals->byte, bit & 0x55, __ATOMIC_RELAXED);
  }
  EXPECT_EQ(totals->any, 0xfffff);
  EXPECT_EQ(totals->all, 0xfff00000);
  EXPECT_EQ(totals->odd, 0xff000);
  EXPECT_EQ(totals->left, -kCount * (kCount - 1) / 2);
  EXPECT_EQ(totals->least, 1 - kCount);
  EXPECT_EQ(totals->greatest, (kCount - 1LL) << 32);
  EXPECT_EQ(totals->byte, 0x55);
}

static void reals(void) {
  in_each_memory(update_reals);
}

static void integers(void) {
  // That takes gantry-link, which LLVM's own device runtime goes without.
  if (has_feature("gantry-runtime")) {
    in_each_memory(update_integers);
  }
}

int main(int argc, char** argv) {
  CASE(reals);
  CASE(integers);
  return finish();
}
