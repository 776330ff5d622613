// Each LIBOMPTARGET_AMDGPU_ setting but the copy threshold, by its effect on the simulator.
// REQUIRES: strict-simulator
// RUN: %cc %s -o %t
// DEFINE: %{counted} = %sim --stats -- %witness %t

// One thread needs one hardware queue, unless queues are dealt out in turn.
// RUN: %{counted} one_after_another 2>&1 | FileCheck %s --check-prefix=QUEUES -DN=1
// RUN: env LIBOMPTARGET_AMDGPU_HSA_QUEUE_BUSY_TRACKING=0 \
// RUN:   %{counted} one_after_another 2>&1 | FileCheck %s --check-prefix=QUEUES -DN=4
// RUN: env LIBOMPTARGET_AMDGPU_HSA_QUEUE_BUSY_TRACKING=0 LIBOMPTARGET_AMDGPU_NUM_HSA_QUEUES=7 \
// RUN:   %{counted} one_after_another 2>&1 | FileCheck %s --check-prefix=QUEUES -DN=7
// Busy streams get a queue each, as far as the limit allows.
// RUN: %{counted} three_at_once 2>&1 | FileCheck %s --check-prefix=QUEUES -DN=3
// RUN: env LIBOMPTARGET_AMDGPU_NUM_HSA_QUEUES=2 \
// RUN:   %{counted} three_at_once 2>&1 | FileCheck %s --check-prefix=QUEUES -DN=2
// If the driver has no more to give, the streams share.
// RUN: %sim --stats --fail hsa_queue_create:2 -- %witness %t three_at_once 2>&1 \
// RUN:   | FileCheck %s --check-prefix=QUEUES -DN=2
// QUEUES: stats: hsa_queue_create [[N]]{{$}}

// A size is rounded up to a power of two that the GPU allows.
// DEFINE: %{sized} = env GANTRY_LOG=debug LIBOMPTARGET_AMDGPU_HSA_QUEUE_SIZE
// RUN: %{sized}=1 %run %t one_after_another 2>&1 | FileCheck %s --check-prefix=SIZE -DN=64
// RUN: %{sized}=1000 %run %t one_after_another 2>&1 | FileCheck %s --check-prefix=SIZE -DN=1024
// RUN: %{sized}=1000000 %run %t one_after_another 2>&1 | FileCheck %s --check-prefix=SIZE -DN=131072
// SIZE: hardware queue 1 of 4, with [[N]] packets

// A stream has one signal of its own beside the pool.
// RUN: %{counted} one_after_another 2>&1 | FileCheck %s --check-prefix=SIGNALS -D#N=65
// RUN: env LIBOMPTARGET_AMDGPU_NUM_INITIAL_HSA_SIGNALS=200 \
// RUN:   %{counted} one_after_another 2>&1 | FileCheck %s --check-prefix=SIGNALS -D#N=201
// SIGNALS: stats: signals-created [[#N]]{{$}}
// RUN: env LIBOMPTARGET_AMDGPU_NUM_INITIAL_HSA_SIGNALS=0 \
// RUN:   %{counted} one_after_another 2>&1 | FileCheck %s --check-prefix=FEW-SIGNALS
// FEW-SIGNALS: stats: signals-created {{[1-9]$}}

// RUN: env LIBOMPTARGET_AMDGPU_TEAMS_PER_CU=5 \
// RUN:   %sim --compute-units 3 -- %witness %t count_teams | FileCheck %s --check-prefix=TEAMS -DN=15
// RUN: %sim --compute-units 3 -- %witness %t count_teams | FileCheck %s --check-prefix=TEAMS -DN=12
// TEAMS: {{^}}[[N]] teams

// RUN: env LIBOMPTARGET_AMDGPU_STREAM_BUSYWAIT=0 \
// RUN:   %{counted} long_kernel 2>&1 | FileCheck %s --check-prefix=SLEEPS
// RUN: env LIBOMPTARGET_AMDGPU_STREAM_BUSYWAIT=100000000000 \
// RUN:   %{counted} long_kernel 2>&1 | FileCheck %s --check-prefix=SPINS
// SLEEPS: stats: hsa_signal_wait_scacquire
// SPINS-NOT: hsa_signal_wait_scacquire

// RUN: env LIBOMPTARGET_AMDGPU_USE_MULTIPLE_SDMA_ENGINES=1 \
// RUN:   %{counted} one_after_another 2>&1 | FileCheck %s --check-prefix=ENGINES
// RUN: %{counted} one_after_another 2>&1 | FileCheck %s --check-prefix=ONE-ENGINE
// ENGINES: stats: hsa_amd_memory_async_copy_on_engine
// ONE-ENGINE-NOT: on_engine

// RUN: not %if gantry-runtime %{ --crash %} %run %t deep_recursion 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OVERFLOW
// OVERFLOW: {{stack-overflow|stack is too small for its recursion}}
// RUN: env LIBOMPTARGET_STACK_SIZE=100K %run %t deep_recursion
// RUN: env LIBOMPTARGET_STACK_SIZE=1G %run %t deep_recursion 2>&1 | FileCheck %s --check-prefix=CAP
// CAP: a thread's stack cannot have 1073741824 bytes; it gets 131056

#include "expect.h"

void* llvm_omp_target_alloc_host(size_t bytes, int device);

static void one_after_another(void) {
  int value = 0;
  for (int round = 0; round < 40; round++) {
#pragma omp target map(tofrom : value)
    value += 1;
  }
  EXPECT_EQ(value, 40);
}

static void long_kernel(void) {
  int value = 0;
#pragma omp target map(tofrom : value)
  for (int round = 0; round < 1000000; round++) {
    *(volatile int*)&value += 1;
  }
  EXPECT_EQ(value, 1000000);
}

// No kernel ends before all three have started.
static void three_at_once(void) {
  int* started = llvm_omp_target_alloc_host(sizeof(int), 0);
  *started = 0;
#pragma omp parallel num_threads(3)
#pragma omp target is_device_ptr(started)
  {
    __atomic_fetch_add(started, 1, __ATOMIC_RELAXED);
    while (__atomic_load_n(started, __ATOMIC_RELAXED) < 3) {
    }
  }
  EXPECT_EQ(*started, 3);
}

static void count_teams(void) {
  int teams = 0;
#pragma omp target teams map(from : teams)
  if (omp_get_team_num() == 0) {
    teams = omp_get_num_teams();
  }
  printf("%d teams\n", teams);
  EXPECT(teams > 0);
}

// A frame takes between 16 and 48 bytes, depending on the optimisation level.
__attribute__((noinline)) static unsigned descend(unsigned depth) {
  return depth > 0 ? descend(depth - 1) * 3 ^ depth : 0;
}

static void deep_recursion(void) {
  enum { kDepth = 2000 };
  unsigned value = kDepth;
#pragma omp target map(tofrom : value)
  value = descend(value);
  EXPECT_EQ(value, descend(kDepth));
}

int main(int argc, char** argv) {
  CASE(one_after_another);
  CASE(long_kernel);
  CASE(three_at_once);
  CASE(count_teams);
  CASE(deep_recursion);
  return finish();
}
