// Memory that has been unmapped or freed is used again, though a small item of the same construct
// stays mapped. Yet the small items of one construct still travel together.
// RUN: %cc %s -o %t -pthread && %run %t
//
// RUN: %if simulator && !wrapped %{ %sim --stats -- %witness %t a_deep_copy_enters_and_leaves 2>&1 \
// RUN:   | FileCheck %s --check-prefix=%plugin %}
// amdgpu: stats: copy {{[0-9][0-9]?$}}
// level_zero: stats: zeCommandListAppendMemoryCopy {{[0-9][0-9]?$}}
//
// RUN: %if !simulator %{ env GANTRY_LOG=trace %run %t many_arrays_are_freed_in_any_order 2>&1 \
// RUN:   | awk '/: free / { calls++ } END { exit !(calls > 0 && calls < 2000) }' %}
//
// Where stock's memory lies is up to the driver.
// UNSUPPORTED: stock-library

#include <pthread.h>
#include <stdint.h>

#include "device_memory.h"

enum { kStretch = 64 << 10, kMostStretches = 64, kWords = 8192, kCells = 1000 };

typedef struct {
  int count;
  int* values;
} Cell;
#pragma omp declare mapper(Cell cell) map(cell, cell.values[0 : cell.count])

static int compare_addresses(const void* left, const void* right) {
  uintptr_t a = *(const uintptr_t*)left, b = *(const uintptr_t*)right;
  return (a > b) - (a < b);
}

// Each step leaves one item mapped, which holds the step's number. If each item kept its
// construct's memory alive, no two would lie in the same 64 KiB.
static void expect_survivors_close_together(int** survivors, int count) {
  uintptr_t* stretches = malloc(count * sizeof *stretches);
  for (int i = 0; i < count; i++) {
    stretches[i] = (uintptr_t)device_address(survivors[i]) / kStretch;
  }
  qsort(stretches, count, sizeof *stretches, compare_addresses);
  int distinct = 1;
  for (int i = 1; i < count; i++) {
    distinct += stretches[i] != stretches[i - 1];
  }
  printf("  %d items lie in %d stretches\n", count, distinct);
  EXPECT(distinct <= kMostStretches);
  EXPECT_EACH(i, count, peek(survivors[i]), i);
  for (int i = 0; i < count; i++) {
    int* survivor = survivors[i];
#pragma omp target exit data map(delete : survivor[0 : 1])
  }
  free(stretches);
  EXPECT_EQ(omp_pause_resource(omp_pause_soft, DEVICE), 0);
}

enum { kSteps = 200 };
static int a[kWords], b[kWords], c[kWords], d[kWords], history[kSteps];
static int* survivors[kSteps];

static void a_small_item_outlasts_large_ones(void) {
  for (int step = 0; step < kSteps; step++) {
    survivors[step] = &history[step];
    history[step] = a[0] = d[kWords - 1] = step;
#pragma omp target enter data map(to : a, b, c, d, history[step : 1])
    EXPECT(peek(&a[0]) == step && peek(&d[kWords - 1]) == step);
#pragma omp target exit data map(delete : a, b, c, d)
  }
  expect_survivors_close_together(survivors, kSteps);
}

static void a_small_item_outlasts_its_target_data(void) {
  for (int step = 0; step < kSteps; step++) {
    survivors[step] = &history[step];
    history[step] = step;
#pragma omp target data map(to : a, history[step : 1]) map(from : b) map(alloc : c)
    {
#pragma omp target enter data map(alloc : history[step : 1])
    }
  }
  expect_survivors_close_together(survivors, kSteps);
}

// The survivor has another place among its equals in each step, and so cuts up the holes.
static void one_cell_of_a_thousand_stays(void) {
  enum { kValues = 32 };
  static Cell cells[kCells];
  static int kept[kSteps][kCells][kValues];
  for (int step = 0; step < kSteps; step++) {
    int chosen = step * 617 % kCells;
    for (int i = 0; i < kCells; i++) {
      cells[i] = (Cell){kValues, kept[step][i]};
      kept[step][i][0] = i == chosen ? step : -i;
    }
    int* survivor = survivors[step] = cells[chosen].values;
#pragma omp target enter data map(to : cells[0 : kCells])
#pragma omp target enter data map(alloc : survivor[0 : kValues])
    int wrong = 0;
#pragma omp target map(tofrom : wrong) map(present, alloc : cells[0 : kCells])
    for (int i = 0; i < kCells; i += 37) {
      wrong += cells[i].values[0] != (i == chosen ? step : -i);
    }
    EXPECT_EQ(wrong, 0);
#pragma omp target exit data map(release : cells[0 : kCells])
  }
  expect_survivors_close_together(survivors, kSteps);
}

static void* join_when_present(void* item) {
  int* survivor = item;
  while (!present(survivor)) {
    sched_yield();
  }
#pragma omp target enter data map(alloc : survivor[0 : 1])
  return NULL;
}

// On the CPU device, a kernel can call the host's libc, and so wait for the thread that joins.
static void a_small_item_outlasts_its_region(void) {
  SKIP_IF(!has_feature("host") || has_feature("wrapped"), "the kernel cannot wait for the host");
  for (int step = 0; step < kSteps; step++) {
    survivors[step] = &history[step];
    history[step] = step;
    pthread_t joiner;
    pthread_create(&joiner, NULL, join_when_present, &history[step]);
#pragma omp target map(to : a, history[step : 1]) map(from : b) firstprivate(c, joiner)
    {
#if !defined(__AMDGPU__) && !defined(__NVPTX__) && !defined(__SPIRV__)
      pthread_join(joiner, NULL);
#endif
      b[0] = history[step];
    }
    EXPECT_EQ(b[0], step);
  }
  expect_survivors_close_together(survivors, kSteps);
}

static void a_deep_copy_enters_and_leaves(void) {
  enum { kValues = 25 };
  int count = (int)scaled(100000, 30000);
  Cell* cells = malloc(count * sizeof *cells);
  int* values = malloc(count * kValues * sizeof *values);
  count_from(0, values, count * kValues);
  for (int i = 0; i < count; i++) {
    cells[i] = (Cell){kValues, &values[i * kValues]};
  }
#pragma omp target enter data map(to : cells[0 : count])
  memset(values, 0, count * kValues * sizeof *values);
#pragma omp target exit data map(from : cells[0 : count])
  EXPECT_EACH(i, count * kValues, values[i], i);
  free(values);
  free(cells);
}

// These arrays are more than the cache keeps, and go back to the driver many at a time.
static void many_arrays_are_freed_in_any_order(void) {
  SKIP_IF(has_feature("simulator"), "a simulator fills new memory");
  enum { kArrays = 40000, kBytes = 70000 };
  static void* arrays[kArrays];
  EXPECT_EACH(i, kArrays, (arrays[i] = omp_target_alloc(kBytes, DEVICE)) != NULL, true);
  int kept = 7;
  upload(arrays[0], &kept, sizeof kept);
  for (long i = 1; i < kArrays; i++) {
    omp_target_free(arrays[i * 7919 % kArrays], DEVICE);
  }
  download(&kept, arrays[0], sizeof kept);
  EXPECT_EQ(kept, 7);
  omp_target_free(arrays[0], DEVICE);
}

int main(int argc, char** argv) {
  int on_device = 0;
#pragma omp target map(from : on_device)
  on_device = !omp_is_initial_device();
  EXPECT(on_device);
  CASE(a_small_item_outlasts_large_ones);
  CASE(a_small_item_outlasts_its_target_data);
  CASE(one_cell_of_a_thousand_stays);
  CASE(a_small_item_outlasts_its_region);
  CASE(a_deep_copy_enters_and_leaves);
  CASE(many_arrays_are_freed_in_any_order);
  return finish();
}
