// malloc, new, omp_alloc, shared locals, and the settings that size the heap and the stack.
//
// RUN: %cxx %s -o %t && %run %t
// RUN: env LIBOMPTARGET_HEAP_SIZE=64K %run %t small_heap_fills_and_empties
// RUN: env LIBOMPTARGET_HEAP_SIZE=200M %run %t large_heap
// RUN: env LIBOMPTARGET_STACK_SIZE=60K %run %t deep_recursion
//
// RUN: env LIBOMPTARGET_HEAP_SIZE=1K not --crash %run %t shared_locals_spill 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FULL
// FULL: the device's heap has no room for a local {{.*}}; raise LIBOMPTARGET_HEAP_SIZE
//
// RUN: not --crash %run %t double_free 2>&1 | FileCheck %s --check-prefix=TWICE
// TWICE: was freed twice

#include <stdint.h>

#include <new>

#include "inputs/modes.h"

// Keeps the optimiser from removing an allocation.
template <class T>
static T* opaque(T* pointer) {
  T* volatile copy = pointer;
  return copy;
}

static void blocks_do_not_overlap() {
  constexpr int kMost = 20000;
  static int* blocks[kMost];
  const int count = scaled(kMost, 200);
  const auto length = [](int i) { return i % 50 == 0 ? 300 + i % 700 : 1 + i % 23; };
  long wrong = 0;
#pragma omp target data map(alloc : blocks)
  for (int round = 0; round < 2; round++) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < count; i++) {
      blocks[i] = (int*)malloc(length(i) * sizeof(int));
      for (int j = 0; j < length(i); j++) {
        blocks[i][j] = i;
      }
    }
#pragma omp target teams distribute parallel for reduction(+ : wrong)
    for (int i = count - 1; i >= 0; i--) {
      wrong += (uintptr_t)blocks[i] % 16 != 0;
      for (int j = 0; j < length(i); j++) {
        wrong += blocks[i][j] != i;
      }
      free(blocks[i]);
    }
  }
  EXPECT_EQ(wrong, 0);
}

struct Shape {
  virtual int corners() const = 0;
  virtual ~Shape() = default;
};

struct Square : Shape {
  int corners() const override { return 4; }
};

static void the_c_and_cxx_routines() {
  bool held[8];
#pragma omp target map(from : held)
  {
    char* dirty = opaque((char*)malloc(40));
    memset(dirty, 1, 40);
    free(opaque(dirty));
    char* clean = opaque((char*)calloc(10, 4));
    held[0] = clean[0] == 0 && clean[39] == 0;
    clean[39] = 5;
    clean = opaque((char*)realloc(clean, 3000));
    held[1] = clean[39] == 5;
    free(clean);
    free(opaque<void>(nullptr));
    void* aligned = opaque(aligned_alloc(512, 512));
    held[2] = aligned != nullptr && (uintptr_t)aligned % 512 == 0;
    free(aligned);
    held[3] = opaque(malloc(SIZE_MAX - 8)) == nullptr && opaque(calloc(1UL << 40, 1UL << 40)) == 0;
    Shape* shape = opaque<Shape>(new Square);
    held[4] = shape->corners() == 4;
    delete shape;
    long* numbers = opaque(new long[30]());
    held[5] = numbers[29] == 0;
    delete[] numbers;
    held[6] = strlen(opaque("four")) == 4 && strcmp(opaque("ab"), "ac") < 0 &&
              memcmp(opaque("abd"), "abc", 3) > 0;
    char path[8];
    const char* copy = strcpy(path, opaque("a/b/c"));
    held[7] = strchr(copy, '/') == copy + 1 && strrchr(copy, '/') == copy + 3 &&
              strchr(copy, '\0') == copy + 5 && strrchr(copy, 'z') == nullptr &&
              memchr(copy, 'c', 4) == nullptr && strncmp(copy, "a/x", 2) == 0 &&
              strncmp(copy, "a/x", 3) < 0;
  }
  EXPECT_EACH(i, 8, held[i], true);
}

static void openmp_allocators() {
  bool held[6];
#pragma omp target map(from : held)
  {
    int* plain = (int*)omp_calloc(4, sizeof(int), omp_default_mem_alloc);
    plain[3] += 9;
    plain = (int*)omp_realloc(plain, 400, omp_null_allocator, omp_null_allocator);
    held[0] = plain[3] == 9;
    omp_free(plain, omp_null_allocator);
    held[1] = omp_alloc(0, omp_default_mem_alloc) == nullptr;

    omp_alloctrait_t traits[] = {{omp_atk_alignment, 256}};
    omp_allocator_handle_t wide = omp_init_allocator(omp_default_mem_space, 1, traits);
    omp_set_default_allocator(wide);
    held[2] = omp_get_default_allocator() == wide;
    void* first = omp_alloc(8, omp_null_allocator);
    void* second = omp_aligned_alloc(1024, 8, omp_low_lat_mem_alloc);
    held[3] = first != nullptr && (uintptr_t)first % 256 == 0;
    held[4] = second != nullptr && (uintptr_t)second % 1024 == 0;
    omp_free(first, wide);
    omp_free(second, omp_low_lat_mem_alloc);
    omp_destroy_allocator(wide);

    long sum = 0, each = 4;
#pragma omp parallel num_threads(5) firstprivate(each) allocate(omp_large_cap_mem_alloc : each)
    add(sum, ++each);
    held[5] = sum == 25;
  }
  EXPECT_EACH(i, 6, held[i], true);
}

// More than a block's shared memory. Many threads call this at once, so the optimiser cannot give
// the array one fixed place.
__attribute__((noinline)) static long sum_through_a_local(long offset) {
  constexpr int kLength = 20000, kStep = 100;
  long local[kLength];
#pragma omp parallel for
  for (int i = 0; i < kLength; i += kStep) {
    local[i] = offset;
  }
  long sum = 0;
  for (int i = 0; i < kLength; i += kStep) {
    sum += local[i];
  }
  return sum;
}

static void shared_locals_spill() {
  long sums[3] = {};
#pragma omp target teams num_teams(3) map(sums)
  {
    long& sum = sums[omp_get_team_num()];
    sum = sum_through_a_local(omp_get_team_num());
#pragma omp parallel num_threads(2)
    add(sum, sum_through_a_local(10));
  }
  EXPECT_EACH(team, 3, sums[team], 200 * (team + 20));
}

static void threads_read_each_others_locals() {
  in_each_mode(
      [](Cells& cells) {
        const int me = omp_get_thread_num();
        long local = 100 + me;
        long** addresses = (long**)&cells.at[300];
        addresses[me] = &local;
#pragma omp barrier
        cells.at[me] = *addresses[cells.threads - 1 - me];
#pragma omp barrier
      },
      [](Cells& cells) { EXPECT_EACH(i, cells.threads, cells.at[i], 99 + cells.threads - i); });
}

static void small_heap_fills_and_empties() {
  int taken = 0;
  bool whole_again = false, too_large = false;
#pragma omp target map(taken, whole_again, too_large)
  {
    void** chain = nullptr;
    while (void** block = (void**)malloc(240)) {
      *block = chain;
      chain = block;
      taken++;
    }
    while (chain != nullptr) {
      void** next = (void**)*chain;
      free(chain);
      chain = next;
    }
    too_large = opaque(malloc(64 << 10)) == nullptr;
    whole_again = opaque(malloc(63 << 10)) != nullptr;
  }
  // Each block has 16 bytes of header. Unoptimised, the kernel's own locals take a little.
  EXPECT(taken >= 252 && taken <= 256);
  EXPECT(too_large);
  EXPECT(whole_again);
}

static void large_heap() {
  bool reached = false;
#pragma omp target map(reached)
  if (volatile char* block = (char*)malloc(70 << 20)) {
    block[(70 << 20) - 1] = 1;
    reached = block[(70 << 20) - 1] == 1;
  }
  EXPECT(reached);
}

__attribute__((noinline)) static long descend(int depth) {
  volatile long frame[64];
  frame[depth % 64] = depth;
  return depth == 0 ? 0 : descend(depth - 1) + frame[depth % 64];
}

static void deep_recursion() {
  volatile int depth = 70;
  long sum = 0;
#pragma omp target map(sum)
  sum = descend(depth);
  EXPECT_EQ(sum, 70 * 71 / 2);
}

static void double_free() {
#pragma omp target
  {
    void* block = opaque(malloc(8));
    free(opaque(block));
    free(opaque(block));
  }
}

int main(int argc, char** argv) {
  CASE(blocks_do_not_overlap);
  CASE(the_c_and_cxx_routines);
  CASE(openmp_allocators);
  CASE(shared_locals_spill);
  CASE(threads_read_each_others_locals);
  if (argc > 1) {
    CASE(small_heap_fills_and_empties);
    CASE(large_heap);
    CASE(deep_recursion);
    CASE(double_free);
  }
  return finish();
}
