// A copy in any direction is synchronous from the plugin's threshold on, and queued below it.
// UNSUPPORTED: stock-library
// Stock has no such trace.
// RUN: %cc %s -o %t
// DEFINE: %{traced} = env GANTRY_LOG=trace %run %t 2>&1 | FileCheck %s
// RUN: env LIBOMPTARGET_%PLUGIN_MAX_ASYNC_COPY_BYTES=0 %{traced} -DPATH=sync
// RUN: env LIBOMPTARGET_%PLUGIN_MAX_ASYNC_COPY_BYTES=512 %{traced} -DPATH=sync
// RUN: env LIBOMPTARGET_%PLUGIN_MAX_ASYNC_COPY_BYTES=513 %{traced} -DPATH=async

#include "device_memory.h"
#include "expect.h"

enum { kCount = 128, kBytes = kCount * sizeof(int) };

static void from_the_first_device_to_the_last(void) {
  const int first = 0, last = omp_get_num_devices() - 1, host = omp_get_initial_device();
  int* filled = omp_target_alloc(kBytes, first);
  int* beside = omp_target_alloc(kBytes, first);
  int* copied = omp_target_alloc(kBytes, last);
#pragma omp target device(first) is_device_ptr(filled)
  for (int i = 0; i < kCount; i++) {
    filled[i] = 3 * i;
  }
  fputs("within\n", stderr);
  // CHECK-LABEL: {{^}}within
  // CHECK: device 0: copy d2d 512 [[PATH]]
  EXPECT_EQ(omp_target_memcpy(beside, filled, kBytes, 0, 0, first, first), 0);
  fputs("across\n", stderr);
  // Without a direct link, the copy's second half is from the host.
  // CHECK-LABEL: {{^}}across
  // CHECK: copy {{d2d|h2d}} 512 [[PATH]]
  EXPECT_EQ(omp_target_memcpy(copied, beside, kBytes, 0, 0, last, first), 0);

  int wrong = 0, fetched[kCount];
#pragma omp target device(last) is_device_ptr(copied) map(tofrom : wrong)
  for (int i = 0; i < kCount; i++) {
    wrong += copied[i] != 3 * i;
  }
  EXPECT_EQ(wrong, 0);
  // CHECK: copy d2h 512 [[PATH]]
  EXPECT_EQ(omp_target_memcpy(fetched, copied, kBytes, 0, 0, host, last), 0);
  EXPECT_EACH(i, kCount, fetched[i], 3 * i);
  omp_target_free(filled, first);
  omp_target_free(beside, first);
  omp_target_free(copied, last);
}

// The threshold applies to each item. The small ones share a queued copy, which reaches across the
// large one's place: if the large one did not wait for it, it would be overwritten.
static void a_synchronous_copy_waits_for_queued_work(void) {
  struct {
    int before;
    int gap[3];
    int values[kCount];
    int other_gap[3];
    int after;
  } all = {.before = 1, .after = 2};
  for (int i = 0; i < kCount; i++) {
    all.values[i] = i;
  }
  int *before = &all.before, *values = all.values, *after = &all.after;
  // CHECK-LABEL: case a_synchronous_copy_waits
  // CHECK: copy h2d 512 [[PATH]]
  // CHECK: launch
  // CHECK: copy d2h 512 [[PATH]]
#pragma omp target map(before[0 : 1], values[0 : kCount], after[0 : 1])
  for (int i = 0; i < kCount; i++) {
    values[i] += *before + *after;
  }
  EXPECT_EACH(i, kCount, values[i], i + 3);
}

static void pinned_memory_is_always_queued(void) {
  int* pinned = llvm_omp_target_alloc_host(kBytes, 0);
  int* device = omp_target_alloc(kBytes, 0);
  pinned[kCount - 1] = 9;
  // CHECK-LABEL: case pinned_memory
  // CHECK: copy h2d 512 async
  EXPECT_EQ(omp_target_memcpy(device, pinned, kBytes, 0, 0, 0, -1), 0);
  pinned[kCount - 1] = 0;
  // CHECK: copy d2h 512 async
  EXPECT_EQ(omp_target_memcpy(pinned, device, kBytes, 0, 0, -1, 0), 0);
  EXPECT_EQ(pinned[kCount - 1], 9);
  omp_target_free(device, 0);
  llvm_omp_target_free_host(pinned, 0);
}

int main(int argc, char** argv) {
  CASE(from_the_first_device_to_the_last);
  CASE(a_synchronous_copy_waits_for_queued_work);
  CASE(pinned_memory_is_always_queued);
  return finish();
}
