// AMD's own HIP in the same process, used as docs/interop.md says.
// REQUIRES: hip, gantry-runtime
// HIP copies mapped data with the CPU, which cannot reach the simulated Radeon's memory.
// UNSUPPORTED: radeon
// RUN: %cached %clang -x hip -O2 -fPIC --offload-arch=%arch -nogpuinc -nogpulib -fhip-new-launch-api \
// RUN:   -mcode-object-version=5 -c %S/inputs/kernels.hip -o %t.o
// RUN: %cc %s %t.o %hip_flags -o %t
// RUN: %run %t tasks_order_both_ways a_detached_task_orders_both_ways an_event_orders_later_regions \
// RUN:   registered_memory_is_the_devices managed_memory_is_the_devices 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=gantry:
// CHECK: PASS
//
// RUN: not --crash %run %t a_fault_in_hips_kernel 2>&1 | FileCheck %s --check-prefix=FAULT
// FAULT: a memory fault in another library's work: address 0x7000
// FAULT: Memory access fault by GPU node-1

#include <hsa/hsa.h>
#include <unistd.h>

#include "api.h"

int hipStreamCreate(void** stream);
int hipStreamSynchronize(void* stream);
int hipLaunchHostFunc(void* stream, void (*function)(void*), void* data);
int hipMemcpyAsync(void* to, const void* from, size_t bytes, int kind, void* stream);
int hipHostMalloc(void** address, size_t bytes, unsigned flags);
int hipHostRegister(void* address, size_t bytes, unsigned flags);
int hipHostGetDevicePointer(void** on_device, void* address, unsigned flags);
int hipMallocManaged(void** address, size_t bytes, unsigned flags);
void triple_with_hip(int* values, int count, void* stream);

enum { kCount = 64, kDeviceToHost = 2, kAttachGlobal = 1 };

static void* stream;
static int y[kCount];
static int* seen_by_hip;

// It starts late and needs scratch memory, either of which shows a recipe that waits wrongly.
static void produce(void) {
#pragma omp target enter data map(alloc : y)
#pragma omp task depend(out : y)
  usleep(200000);
#pragma omp target nowait depend(inout : y)
  {
    volatile int slots[kCount];
    for (int i = 0; i < kCount; i++) {
      slots[i] = omp_is_initial_device() ? -1 : i + 1;
      y[i] = slots[i];
    }
  }
}

static void triple_and_look(void) {
  triple_with_hip(device_address(y), kCount, stream);
  EXPECT_EQ(hipMemcpyAsync(seen_by_hip, device_address(y), sizeof y, kDeviceToHost, stream), 0);
}

static void consume(void) {
#pragma omp target nowait depend(inout : y)
  for (int i = 0; i < kCount; i++) {
    y[i] += 1000;
  }
#pragma omp taskwait
#pragma omp target exit data map(from : y)
  EXPECT_EACH(i, kCount, seen_by_hip[i], 3 * (i + 1));
  EXPECT_EACH(i, kCount, y[i], 3 * (i + 1) + 1000);
  memset(seen_by_hip, 0, sizeof y);
}

static void tasks_order_both_ways(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    produce();
#pragma omp task depend(inout : y)
    {
      triple_and_look();
      EXPECT_EQ(hipStreamSynchronize(stream), 0);
    }
    consume();
  }
}

static void fulfill(void* event) {
  omp_fulfill_event((omp_event_handle_t)(uintptr_t)event);
}

static void a_detached_task_orders_both_ways(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    produce();
    omp_event_handle_t done;
#pragma omp task depend(inout : y) detach(done)
    {
      triple_and_look();
      EXPECT_EQ(hipLaunchHostFunc(stream, fulfill, (void*)done), 0);
    }
    consume();
  }
}

static void store_zero(void* signal) {
  hsa_signal_store_screlease((hsa_signal_t){(uintptr_t)signal}, 0);
}

static void an_event_orders_later_regions(void) {
  produce();
#pragma omp taskwait
  hsa_signal_t done;
  gantry_event_handle event;
  EXPECT_EQ(hsa_signal_create(1, 0, NULL, &done), 0);
  triple_and_look();
  EXPECT_EQ(hipLaunchHostFunc(stream, store_zero, (void*)done.handle), 0);
  EXPECT_OK(gantry_event_from_native(DEVICE, (void*)done.handle, &event));
  EXPECT_OK(gantry_device_wait_event(DEVICE, event));
  consume();
  EXPECT_OK(gantry_event_release(event));
}

static void check_as_the_devices(int* on_host, int* on_device) {
  int copied[kCount];
  count_from(1, on_host, kCount);
#pragma omp target is_device_ptr(on_device)
  on_device[3] = -4;
  download(copied, on_device, sizeof copied);
  EXPECT_EACH(i, kCount, copied[i], i == 3 ? -4 : i + 1);
}

static void registered_memory_is_the_devices(void) {
  static int block[kCount];
  void* on_device = NULL;
  EXPECT_EQ(hipHostRegister(block, sizeof block, 0), 0);
  EXPECT_EQ(hipHostGetDevicePointer(&on_device, block, 0), 0);
  check_as_the_devices(block, on_device);
}

static void managed_memory_is_the_devices(void) {
  void* block = NULL;
  EXPECT_EQ(hipMallocManaged(&block, kCount * sizeof(int), kAttachGlobal), 0);
  check_as_the_devices(block, block);
}

static void a_fault_in_hips_kernel(void) {
#pragma omp target
  ;
  triple_with_hip((int*)0x7000, 1, stream);
  hipStreamSynchronize(stream);
}

int main(int argc, char** argv) {
  EXPECT_EQ(hipStreamCreate(&stream), 0);
  EXPECT_EQ(hipHostMalloc((void**)&seen_by_hip, sizeof y, 0), 0);
  CASE(tasks_order_both_ways);
  CASE(a_detached_task_orders_both_ways);
  CASE(an_event_orders_later_regions);
  CASE(registered_memory_is_the_devices);
  CASE(managed_memory_is_the_devices);
  CASE(a_fault_in_hips_kernel);
  return finish();
}
