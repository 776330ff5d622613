// A local with an allocator is as private, or as shared, as it would be with none.
// RUN: %cc -fopenmp-version=51 %s -o %t && %run %t
// UNSUPPORTED: stock-runtime

#include <stdint.h>

#include "expect.h"

enum { kTeams = 4, kWidth = 40, kCells = kTeams * kWidth };

#define PRAGMA(...) _Pragma(#__VA_ARGS__)

// Each team's tile comes from a clause, and each thread's cell from a directive.
#define CASE_FOR(handle)                                                                       \
  static void with_##handle(void) {                                                            \
    int tile[kWidth], reversed[kCells];                                                        \
    PRAGMA(omp target teams distribute num_teams(kTeams) uses_allocators(handle) private(tile) \
               allocate(handle : tile) map(from : reversed))                                   \
    for (int team = 0; team < kTeams; team++) {                                                \
      PRAGMA(omp parallel num_threads(8)) {                                                    \
        int own;                                                                               \
        PRAGMA(omp allocate(own) allocator(handle))                                            \
        own = omp_get_thread_num();                                                            \
        PRAGMA(omp barrier)                                                                    \
        for (int i = own; i < kWidth; i += omp_get_num_threads()) {                            \
          tile[i] = team * kWidth + i;                                                         \
        }                                                                                      \
      }                                                                                        \
      for (int i = 0; i < kWidth; i++) {                                                       \
        reversed[team * kWidth + i] = tile[kWidth - 1 - i];                                    \
      }                                                                                        \
    }                                                                                          \
    EXPECT_EACH(i, kCells, reversed[i], i / kWidth * kWidth + kWidth - 1 - i % kWidth);        \
  }

CASE_FOR(omp_default_mem_alloc)
CASE_FOR(omp_large_cap_mem_alloc)
CASE_FOR(omp_const_mem_alloc)
CASE_FOR(omp_high_bw_mem_alloc)
CASE_FOR(omp_low_lat_mem_alloc)
CASE_FOR(omp_cgroup_mem_alloc)
CASE_FOR(omp_pteam_mem_alloc)

static void other_clauses(void) {
  int sum = 0, last = 0, offset = 1;
#pragma omp target parallel for num_threads(8) uses_allocators(omp_low_lat_mem_alloc) \
    reduction(+ : sum) lastprivate(last) firstprivate(offset) map(sum, last)          \
    allocate(omp_low_lat_mem_alloc : sum, last, offset)
  for (int i = 0; i < 64; i++) {
    last = i + offset;
    sum += last;
  }
  EXPECT_EQ(sum, 64 * 65 / 2);
  EXPECT_EQ(last, 64);
}

static void alignment_is_kept(void) {
  uintptr_t addresses[2];
#pragma omp target map(from : addresses) uses_allocators(omp_default_mem_alloc)
  {
    char allocated[3];
#pragma omp allocate(allocated) allocator(omp_default_mem_alloc) align(256)
    _Alignas(128) char declared[3];
#pragma omp parallel num_threads(2)
#pragma omp single
    {
      addresses[0] = (uintptr_t)allocated;
      addresses[1] = (uintptr_t)declared;
    }
  }
  EXPECT_EQ(addresses[0] % 256, 0);
  EXPECT_EQ(addresses[1] % 128, 0);
}

static void a_threads_own_local_is_aligned(void) {
  uintptr_t bits = 0;
#pragma omp target parallel num_threads(3) reduction(| : bits)
  {
    _Alignas(1024) char declared[3];
    const volatile uintptr_t address = (uintptr_t)declared;
    bits |= address;
  }
  EXPECT_EQ(bits % 1024, 0);
}

static void allocator_from_a_clause(void) {
  const omp_alloctrait_t traits[] = {{omp_atk_fallback, omp_atv_default_mem_fb},
                                     {omp_atk_alignment, 512}};
  omp_allocator_handle_t own;
  int start = 5, results[kTeams];
  uintptr_t addresses[kTeams];
#pragma omp target teams distribute uses_allocators(own(traits)) firstprivate(start) \
    allocate(own : start) map(from : results, addresses)
  for (int i = 0; i < kTeams; i++) {
    results[i] = start + i;
    addresses[i] = (uintptr_t)&start;
  }
  EXPECT_EACH(i, kTeams, results[i], 5 + i);
  EXPECT_EACH(i, kTeams, addresses[i] % 512, 0);
}

#pragma omp begin declare target
static uintptr_t offset_from(omp_allocator_handle_t allocator, uintptr_t alignment) {
  char cell;
#pragma omp allocate(cell) allocator(allocator)
  return (uintptr_t)&cell % alignment;
}
#pragma omp end declare target

// The rounds together take more than the heap holds.
static void allocator_made_in_the_region(void) {
  uintptr_t alignment = 1 << 20, bits = 0;
  int sum = 0;
#pragma omp target map(bits, sum)
  {
    omp_alloctrait_t trait = {omp_atk_alignment, alignment};
    omp_allocator_handle_t own = omp_init_allocator(omp_default_mem_space, 1, &trait);
    for (int round = 0; round < 80; round++) {
      int cells[2] = {round, 1};
#pragma omp allocate(cells) allocator(own)
      bits |= (uintptr_t)cells | offset_from(own, alignment);
#pragma omp parallel num_threads(2) firstprivate(cells) allocate(own : cells) reduction(| : bits)
      {
        bits |= (uintptr_t)cells;
#pragma omp master
        sum += cells[0] + cells[1];
      }
    }
    omp_destroy_allocator(own);
  }
  EXPECT_EQ(bits % alignment, 0);
  EXPECT_EQ(sum, 80 * 81 / 2);
}

int main(int argc, char** argv) {
  CASE(with_omp_default_mem_alloc);
  CASE(with_omp_large_cap_mem_alloc);
  CASE(with_omp_const_mem_alloc);
  CASE(with_omp_high_bw_mem_alloc);
  CASE(with_omp_low_lat_mem_alloc);
  CASE(with_omp_cgroup_mem_alloc);
  CASE(with_omp_pteam_mem_alloc);
  CASE(other_clauses);
  CASE(alignment_is_kept);
  CASE(a_threads_own_local_is_aligned);
  CASE(allocator_from_a_clause);
  CASE(allocator_made_in_the_region);
  return finish();
}
