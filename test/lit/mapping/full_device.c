// Arrays of any one size from 33 KiB up can fill 95% of a device's free memory, whether they are
// mapped or allocated, and all of it is free again afterwards. None of that memory is touched.
// RUN: %cc %s -o %t && %run %t
//
// Any other test on the same card would run out of memory, and the CPU device has no end.
// REQUIRES: simulator || (gpu && soak)
// Stock cannot release its cache.
// UNSUPPORTED: stock-library

#include <stdint.h>
#include <sys/mman.h>

#include "device_memory.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

static const size_t kSizes[] = {
    33 * KIB,  33 * KIB + 8, 64 * KIB,          65 * KIB,
    700 * KIB, MIB + 8,      2 * MIB + 4 * KIB, 258 * 258 * 258 * sizeof(double),
    300 * MIB, 3 * GIB + 8};
enum { kSizeCount = sizeof kSizes / sizeof kSizes[0] };

// The largest allocation that succeeds, to within 2 MiB.
static size_t free_bytes(void) {
  size_t found = 0;
  for (size_t step = 512 * GIB; step >= 2 * MIB; step /= 2) {
    void* block = omp_target_alloc(found + step, DEVICE);
    found += block != NULL ? step : 0;
    omp_target_free(block, DEVICE);
  }
  return found;
}

typedef struct {
  void* ballast;
  size_t count;  // of the arrays that take 95% of what the ballast leaves
} Room;

// Filling a large card with small arrays would take too long, so a ballast takes most of it.
static Room make_room(size_t size) {
  static size_t all;
  EXPECT_EQ(omp_pause_resource(omp_pause_soft, DEVICE), 0);
  all = all != 0 ? all : free_bytes();
  size_t least = (size_t)scaled(2 * GIB, GIB);
  size_t room = 200 * size > least ? 200 * size : least;
  room = room < all ? room : all;
  Room made = {omp_target_alloc(all - room, DEVICE), room / 100 * 95 / size};
  EXPECT(made.count > 0 && (made.ballast != NULL || room == all));
  printf("  %zu arrays of %zu bytes\n", made.count, size);
  fflush(stdout);
  return made;
}

static char* reserve(size_t bytes) {
  char* start = mmap(NULL, bytes + MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT(start != MAP_FAILED);
  return start + (MIB - (uintptr_t)start % MIB) % MIB;
}

// A map that finds no memory stops the program.
static void map_arrays(size_t alignment, size_t shift, bool as_sections) {
  for (int i = 0; i < kSizeCount; i++) {
    size_t size = kSizes[i];
    size_t stride = (size + alignment - 1) / alignment * alignment;
    Room room = make_room(size);
    char* first = reserve(room.count * stride + shift) + shift;
    for (size_t at = 0; at < room.count * stride; at += stride) {
      char* base = as_sections ? first : first + at;
      size_t start = as_sections ? at : 0;
#pragma omp target enter data map(alloc : base[start : size])
    }
    EXPECT(present(first) && present(first + (room.count - 1) * stride));
    for (size_t at = 0; at < room.count * stride; at += stride) {
#pragma omp target exit data map(release : first[at : size])
    }
    omp_target_free(room.ballast, DEVICE);
  }
}

static void arrays_from_malloc(void) {
  map_arrays(16, 16, false);
}

static void arrays_that_start_on_a_page(void) {
  map_arrays(4 * KIB, 0, false);
}

static void arrays_that_start_on_64_kib(void) {
  map_arrays(64 * KIB, 0, false);
}

static void sections_of_one_aligned_array(void) {
  map_arrays(8, 0, true);
}

static void allocated_arrays(void) {
  for (int i = 0; i < kSizeCount; i++) {
    Room room = make_room(kSizes[i]);
    void** arrays = calloc(room.count, sizeof(void*));
    EXPECT_EACH(k, room.count, (arrays[k] = omp_target_alloc(kSizes[i], DEVICE)) != NULL, true);
    for (size_t k = 0; k < room.count; k++) {
      omp_target_free(arrays[k], DEVICE);
    }
    free(arrays);
    omp_target_free(room.ballast, DEVICE);
  }
}

int main(int argc, char** argv) {
  // The first kernel also takes the memory that the runtime needs for itself.
  int on_device = 0;
#pragma omp target map(from : on_device)
  on_device = !omp_is_initial_device();
  EXPECT(on_device);
  CASE(arrays_from_malloc);
  CASE(arrays_that_start_on_a_page);
  CASE(arrays_that_start_on_64_kib);
  CASE(sections_of_one_aligned_array);
  CASE(allocated_arrays);
  return finish();
}
