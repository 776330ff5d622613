// Work goes to the GPU's engines so that it neither blocks the caller nor queues needlessly.
// UNSUPPORTED: wrapped
// RUN: %cc %s -o %t && %run %t
//
// The driver does a small copy on the calling thread if it can, after all of an in-order list.
// RUN: %if simulator %{ %sim --stats -- %witness %t 2>&1 | FileCheck %s --check-prefix=STATS \
// RUN:   --implicit-check-not=blocking-copies %}
// STATS: stats: zeCommandListAppendMemoryCopy
//
// A pvc has a main copy engine, and link engines in another group.
// RUN: %if simulator %{ env GANTRY_LOG=debug %run %t regions_have_copy_engines_of_their_own 2>&1 | FileCheck %s %}
// CHECK-DAG: list on copy engine 1.0,
// CHECK-DAG: list on copy engine 2.0,

#include "api.h"
#include "latch.h"

static void download_in_a_pipeline(Latch* latch) {
  static int cell;
  cell = 1;
#pragma omp target data map(to : cell)
  {
#pragma omp target nowait depend(inout : cell) is_device_ptr(latch) map(cell)
    {
      wait_at(latch);
      cell = 2;
    }
#pragma omp target update nowait depend(inout : cell) from(cell)
    wait_until_reached(latch);
    latch->is_open = 1;
#pragma omp taskwait
  }
  EXPECT_EQ(cell, 2);
}

static void a_small_copy_waits_behind_a_region(void) {
  with_latch(download_in_a_pipeline);
}

static void copy_on_a_stream(Latch* latch) {
  int* pinned = llvm_omp_target_alloc_host(2 * sizeof(int), DEVICE);
  int* on_device = omp_target_alloc(sizeof(int), DEVICE);
  pinned[0] = 5;
  gantry_stream_handle stream = {0};
  gantry_event_handle region = {0};
  EXPECT_OK(gantry_stream_create(DEVICE, &stream));
#pragma omp target nowait is_device_ptr(latch)
  wait_at(latch);
  EXPECT_OK(gantry_device_record_event(DEVICE, &region));
  EXPECT_OK(gantry_stream_wait_event(stream, region));
  EXPECT_OK(gantry_stream_upload(stream, on_device, pinned, sizeof(int)));
  EXPECT_OK(gantry_stream_download(stream, pinned + 1, on_device, sizeof(int)));
  latch->is_open = 1;
  EXPECT_OK(gantry_stream_release(stream));
  EXPECT_OK(gantry_event_release(region));
#pragma omp taskwait
  EXPECT_EQ(pinned[1], 5);
  omp_target_free(on_device, DEVICE);
  llvm_omp_target_free_host(pinned, DEVICE);
}

static void small_copies_wait_behind_an_event(void) {
  with_latch(copy_on_a_stream);
}

static void download_beside_a_region(Latch* latch) {
  enum { kCount = 50000 };
  static int held[kCount], other[kCount];
  held[0] = other[0] = 1;
#pragma omp target nowait is_device_ptr(latch) map(held)
  {
    wait_at(latch);
    held[0] += 1;
  }
  wait_until_reached(latch);
#pragma omp target map(other)
  other[0] += 2;
  latch->is_open = 1;
#pragma omp taskwait
  EXPECT_EQ(held[0] * 10 + other[0], 23);
}

static void regions_have_copy_engines_of_their_own(void) {
  with_latch(download_beside_a_region);
}

int main(int argc, char** argv) {
  CASE(a_small_copy_waits_behind_a_region);
  CASE(small_copies_wait_behind_an_event);
  CASE(regions_have_copy_engines_of_their_own);
  return finish();
}
