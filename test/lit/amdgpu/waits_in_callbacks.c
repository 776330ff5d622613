// ROCr's thread for signal handlers, on which HIP runs host functions, also grants scratch memory.
// A wait there may work, and is warned of. One that holds up its own work ends, with the cause.
// RUN: %cc %s -lhsa-runtime64 -o %t
// RUN: %run %t a_wait_that_can_end 2>&1 | FileCheck %s --implicit-check-not=error
// CHECK: gantry: warning: a callback, such as a HIP host function, waits for a device
//
// DEFINE: %{waived} = %sim --waive blocked-handler -- %witness %t
// RUN: %if full %{ %{waived} a_wait_for_scratch 2>&1 | FileCheck %s --check-prefixes=CHECK,EVENT %}
// EVENT: gantry: error: gave up after 10 s
// RUN: %if full %{ not --crash %{waived} a_region_needs_scratch 2>&1 | FileCheck %s --check-prefix=REGION %}
// REGION: error: {{.*}}a callback, such as a HIP host function, waits for a device

#include <hsa/hsa_ext_amd.h>
#include <stdatomic.h>
#include <unistd.h>

#include "api.h"

static gantry_event_handle event;
static atomic_bool has_begun, has_ended;
static gantry_error_code outcome;

// The only region: an earlier one, if unoptimised, would leave the queue with enough scratch.
static void run_a_region_with_scratch(void) {
  int index = 5, on_host = 1;
#pragma omp target map(tofrom : index, on_host)
  {
    volatile int slots[512];
    slots[index] = index + 1;
    index = slots[index];
    on_host = omp_is_initial_device();
  }
  EXPECT_EQ(index, 6);
  EXPECT(!on_host);
}

static void open_the_device(void) {
  static int anything;
#pragma omp target enter data map(to : anything)
}

static void call_back(hsa_amd_signal_handler handler) {
  hsa_signal_t ready;
  EXPECT_EQ(hsa_signal_create(0, 0, NULL, &ready), 0);
  EXPECT_EQ(hsa_amd_signal_async_handler(ready, HSA_SIGNAL_CONDITION_EQ, 0, handler, NULL), 0);
  while (!has_begun) {
    usleep(1000);
  }
}

static void wait_for_the_callback(void) {
  while (!has_ended) {
    usleep(1000);
  }
}

static bool wait_for_the_event(hsa_signal_value_t value, void* data) {
  has_begun = true;
  outcome = gantry_event_synchronize(event);
  has_ended = true;
  return false;
}

// The callback waits for a signal, which is given once `work` has run.
static void wait_in_a_callback_for(void (*work)(void)) {
  open_the_device();
  hsa_signal_t done;
  EXPECT_EQ(hsa_signal_create(1, 0, NULL, &done), 0);
  EXPECT_OK(gantry_event_from_native(0, (void*)done.handle, &event));
  call_back(wait_for_the_event);
  work();
  hsa_signal_store_screlease(done, 0);
  wait_for_the_callback();
}

static void take_a_while(void) {
  usleep(500000);
}

static void a_wait_that_can_end(void) {
  wait_in_a_callback_for(take_a_while);
  EXPECT_EQ(outcome, GANTRY_SUCCESS);
  run_a_region_with_scratch();
}

static void a_wait_for_scratch(void) {
  wait_in_a_callback_for(run_a_region_with_scratch);
  EXPECT_EQ(outcome, GANTRY_ERROR_UNSUPPORTED);
}

static bool offload(hsa_signal_value_t value, void* data) {
  has_begun = true;
  run_a_region_with_scratch();
  has_ended = true;
  return false;
}

static void a_region_needs_scratch(void) {
  open_the_device();
  call_back(offload);
  wait_for_the_callback();
}

int main(int argc, char** argv) {
  CASE(a_wait_that_can_end);
  CASE(a_wait_for_scratch);
  CASE(a_region_needs_scratch);
  return finish();
}
