// Atomics and locks work in pinned and shared allocations, and in mapped data that GANTRY_ALLOC
// puts in the host's memory. Some of Intel's GPUs have no instruction for that.
// REQUIRES: gantry-runtime, gantry-library
// RUN: %cc %s -o %t && %run %t
// RUN: env GANTRY_ALLOC=host %run %t in_mapped_data
// RUN: env GANTRY_ALLOC=shared %run %t in_mapped_data
// RUN: %if level_zero && simulator %{ %sim --arch bmg -- %witness %t %}

#include "device_memory.h"

enum { kTeams = 3, kThreads = 16, kCount = kTeams * kThreads };

typedef struct {
  int sum, winners, claimed, last, read_back;
  long wide;
  float real;
  short halves[2];
  int tickets[kCount];
  omp_lock_t lock;
  int under_lock;
} Tally;

#pragma omp begin declare target
static void contribute(Tally* tally, int own) {
  int ticket, nobody = 0, seen;
#pragma omp atomic capture
  ticket = tally->sum++;
  tally->tickets[ticket] = 1;
#pragma omp atomic
  tally->wide += 1L << 33;
#pragma omp atomic
  tally->real += 0.5f;
#pragma omp atomic
  tally->halves[own % 2] += 3;
#pragma omp atomic write
  tally->last = own + 1;
#pragma omp atomic read
  seen = tally->last;
#pragma omp atomic
  tally->read_back += seen > 0;
  if (__atomic_compare_exchange_n(&tally->claimed, &nobody, own + 1, false, __ATOMIC_RELAXED,
                                  __ATOMIC_RELAXED)) {
#pragma omp atomic
    tally->winners++;
  }
}
#pragma omp end declare target

// `on_device` is how kernels name it.
static void count_in(Tally* on_device) {
#pragma omp target teams distribute parallel for is_device_ptr(on_device) num_teams(kTeams) \
    thread_limit(kThreads)
  for (int i = 0; i < kCount; i++) {
    contribute(on_device, i);
  }
#pragma omp target is_device_ptr(on_device)
  {
    omp_init_lock(&on_device->lock);
#pragma omp parallel for num_threads(4)
    for (int i = 0; i < kCount; i++) {
      omp_set_lock(&on_device->lock);
      on_device->under_lock++;
      omp_unset_lock(&on_device->lock);
    }
    omp_destroy_lock(&on_device->lock);
  }
}

static void check(const Tally* tally) {
  EXPECT_EQ(tally->sum, kCount);
  EXPECT_EACH(i, kCount, tally->tickets[i], 1);
  EXPECT_EQ(tally->wide, (long)kCount << 33);
  EXPECT_EQ(tally->real, kCount / 2);
  EXPECT_EACH(i, 2, tally->halves[i], 3 * kCount / 2);
  EXPECT_EQ(tally->read_back, kCount);
  EXPECT_EQ(tally->winners, 1);
  EXPECT(tally->claimed > 0);
  EXPECT_EQ(tally->under_lock, kCount);
}

static void in_allocation_of(omp_allocator_handle_t allocator) {
  Tally* tally = omp_calloc(1, sizeof(Tally), allocator);
  count_in(tally);
  check(tally);
  omp_free(tally, allocator);
}

static void in_pinned_memory(void) {
  in_allocation_of(llvm_omp_target_host_mem_alloc);
}

static void in_shared_memory(void) {
  in_allocation_of(llvm_omp_target_shared_mem_alloc);
}

static void in_mapped_data(void) {
  static Tally tally;
#pragma omp target data map(tally)
  count_in(device_address(&tally));
  check(&tally);
}

int main(int argc, char** argv) {
  CASE(in_pinned_memory);
  CASE(in_shared_memory);
  CASE(in_mapped_data);
  return finish();
}
