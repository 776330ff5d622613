// Memory that a kernel reaches only through stored pointers is resident, whatever its kind, and an
// allocation may exceed 4 GiB.
// RUN: %cc %s -o %t && %run %t
//
// A lone GPU gets the driver's own shared memory.
// RUN: %if simulator %{ %sim --stats -- %witness %t stored_pointers 2>&1 | FileCheck %s %}
// CHECK: stats: zeMemAllocShared

#include "device_memory.h"

struct Pointers {
  int *mapped, *on_device, *on_host, *shared;
};

static void stored_pointers(void) {
  // Large enough that none shares an allocation with the structure.
  enum { kCount = 1 << 16 };
  static int mapped[kCount] = {1};
  struct Pointers all = {mapped, llvm_omp_target_alloc_device(sizeof mapped, DEVICE),
                         llvm_omp_target_alloc_host(sizeof mapped, DEVICE),
                         llvm_omp_target_alloc_shared(sizeof mapped, DEVICE)};
  upload(all.on_device, &(int){20}, sizeof(int));
  *all.on_host = 300;
  *all.shared = 4000;
#pragma omp target enter data map(to : all, all.mapped[ : kCount])
#pragma omp target
  *all.shared += *all.mapped + *all.on_device + *all.on_host;
  EXPECT_EQ(*all.shared, 4321);
#pragma omp target exit data map(release : all.mapped[ : kCount], all)
}

static void beyond_4_gib(void) {
  const size_t far = (1UL << 32) + 64;
  char* block = omp_target_alloc(far + 64, DEVICE);
  SKIP_IF(block == NULL && has_feature("hardware"), "the card is too small");
  upload(block + 64, "near", 5);
  upload(block + far, "far!", 5);
#pragma omp target is_device_ptr(block)
  block[far + 3] = block[64];
  char near_text[5], far_text[5];
  download(near_text, block + 64, 5);
  download(far_text, block + far, 5);
  EXPECT_EQ(strcmp(near_text, "near"), 0);
  EXPECT_EQ(strcmp(far_text, "farn"), 0);
  omp_target_free(block, DEVICE);
}

int main(int argc, char** argv) {
  CASE(stored_pointers);
  CASE(beyond_4_gib);
  return finish();
}
