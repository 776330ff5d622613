// Pinned, shared and device memory: the llvm_omp_target_* routines and the allocators over them.
// RUN: %cc %s -o %t && %run %t

#include "device_memory.h"

enum { N = 64 };

static void double_each(int* on_device) {
#pragma omp target teams distribute parallel for is_device_ptr(on_device)
  for (int i = 0; i < N; i++) {
    on_device[i] *= 2;
  }
}

static void check_both_sides_reach(int* block) {
  count_from(1, block, N);
  double_each(block);
  EXPECT_EACH(i, N, block[i], 2 * (1 + i));
}

static void check_the_device_reaches(int* block) {
  int values[N];
  count_from(5, values, N);
  upload(block, values, sizeof values);
  double_each(block);
  download(values, block, sizeof values);
  EXPECT_EACH(i, N, values[i], 2 * (5 + i));
}

static void check_mapping(int* block) {
  count_from(9, block, N);
#pragma omp target map(tofrom : block[1 : N - 1])
  block[N - 1] += block[1];
  EXPECT_EQ(block[N - 1], 9 + N - 1 + 10);
}

static void host_memory_serves_both_sides(void) {
  int* block = llvm_omp_target_alloc_host(N * sizeof(int), DEVICE);
  check_both_sides_reach(block);
  check_mapping(block);
  llvm_omp_target_free_host(block, DEVICE);
}

static void shared_memory_serves_both_sides(void) {
  int* block = llvm_omp_target_alloc_shared(N * sizeof(int), DEVICE);
  check_both_sides_reach(block);
  check_mapping(block);
  llvm_omp_target_free_shared(block, DEVICE);
}

static void device_memory_serves_the_device(void) {
  int* block = llvm_omp_target_alloc_device(N * sizeof(int), DEVICE);
  check_the_device_reaches(block);
  llvm_omp_target_free_device(block, DEVICE);
}

static void omp_alloc_reaches_each_kind(void) {
  int* host = omp_alloc(N * sizeof(int), llvm_omp_target_host_mem_alloc);
  int* shared = omp_alloc(N * sizeof(int), llvm_omp_target_shared_mem_alloc);
  int* device = omp_alloc(N * sizeof(int), llvm_omp_target_device_mem_alloc);
  check_both_sides_reach(host);
  check_both_sides_reach(shared);
  check_the_device_reaches(device);
  omp_free(host, llvm_omp_target_host_mem_alloc);
  omp_free(shared, llvm_omp_target_shared_mem_alloc);
  omp_free(device, llvm_omp_target_device_mem_alloc);
}

// The runtime queues these copies at any size, and the routine must still wait for them.
static void a_copy_of_pinned_memory_is_complete_on_return(void) {
  enum { kCount = 1 << 19 };
  int* pinned = llvm_omp_target_alloc_host(kCount * sizeof(int), DEVICE);
  int* on_device = omp_target_alloc(kCount * sizeof(int), DEVICE);
  count_from(3, pinned, kCount);
  upload(on_device, pinned, kCount * sizeof(int));
  memset(pinned, 0, kCount * sizeof(int));
  download(pinned, on_device, kCount * sizeof(int));
  EXPECT_EQ(pinned[kCount - 1], kCount + 2);
  EXPECT_EACH(i, kCount, pinned[i], 3 + i);
  omp_target_free(on_device, DEVICE);
  llvm_omp_target_free_host(pinned, DEVICE);
}

static void locked_memory_maps_as_any_other(void) {
  SKIP_IF(has_feature("wrap-minimal"), "the plugin cannot pin");
  int* block = malloc(N * sizeof(int));
  EXPECT(llvm_omp_target_lock_mem(block, N * sizeof(int), DEVICE) != NULL);
  EXPECT(llvm_omp_target_lock_mem(block, N * sizeof(int), DEVICE) != NULL);
  check_mapping(block);
  llvm_omp_target_unlock_mem(block, DEVICE);
  check_mapping(block);
  llvm_omp_target_unlock_mem(block, DEVICE);
  check_mapping(block);
  free(block);
}

// Clang 22's omp.h and libomp 19 disagree on this constant, unless the build has fixed the header.
static void the_default_memory_space_makes_an_allocator(void) {
  const omp_alloctrait_t traits[] = {{omp_atk_alignment, 256}};
  omp_allocator_handle_t allocator = omp_init_allocator(omp_default_mem_space, 1, traits);
  void* block = omp_alloc(8, allocator);
  EXPECT(block != NULL && (size_t)block % 256 == 0);
  omp_free(block, allocator);
  omp_destroy_allocator(allocator);
}

int main(int argc, char** argv) {
  CASE(host_memory_serves_both_sides);
  CASE(shared_memory_serves_both_sides);
  CASE(device_memory_serves_the_device);
  CASE(omp_alloc_reaches_each_kind);
  CASE(a_copy_of_pinned_memory_is_complete_on_return);
  CASE(locked_memory_maps_as_any_other);
  CASE(the_default_memory_space_makes_an_allocator);
  return finish();
}
