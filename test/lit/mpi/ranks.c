// What a rank takes from the variables of each launcher.
// UNSUPPORTED: stock-library
// REQUIRES: several-devices
// RUN: %cc %s -o %t -pthread
//
// DEFINE: %{slurm} = SLURM_PROCID=9 SLURM_STEP_NUM_TASKS=12 SLURM_LOCALID=1
// RUN: env GANTRY_DEVICE_BY_RANK=1 %{slurm} %run %t | FileCheck %s -DN=1
// RUN: env GANTRY_DEVICE_BY_RANK=1 PMI_RANK=5 PMI_SIZE=8 MPI_LOCALRANKID=1 %run %t \
// RUN:   | FileCheck %s -DN=1
// RUN: env %{slurm} %run %t | FileCheck %s -DN=0
// RUN: env GANTRY_DEVICE_BY_RANK=1 %run %t | FileCheck %s -DN=0
// RUN: env GANTRY_DEVICE_BY_RANK=1 OMP_DEFAULT_DEVICE=0 %{slurm} %run %t | FileCheck %s -DN=0
// CHECK: main thread: [[N]] [[N]]
// CHECK: new thread: [[N]] [[N]]
// CHECK: nowait: [[N]]
//
// With as many ranks on the node as it could have cores, each copies alone.
// RUN: %if gpu %{ env GANTRY_LOG=debug %{slurm} SLURM_STEP_TASKS_PER_NODE='1024(x2)' %run %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ALONE %}
// ALONE: gantry: debug: rank 9: threads that share a large copy: 1{{$}}

#include <omp.h>
#include <pthread.h>
#include <stdio.h>

static char large[1 << 20];

static void* report(void* who) {
  int device = -1;
#pragma omp target map(from : device) map(to : large)
  device = omp_get_device_num();
  printf("%s: %d %d\n", (const char*)who, omp_get_default_device(), device);
  return NULL;
}

int main(void) {
  report("main thread");
  pthread_t thread;
  pthread_create(&thread, NULL, report, "new thread");
  pthread_join(thread, NULL);

  int device = -1;
#pragma omp target map(from : device) nowait
  device = omp_get_device_num();
#pragma omp taskwait
  printf("nowait: %d\n", device);
}
