// A library's constructor holds the loader's lock. It may offload, though another thread is opening
// the device or loading the same image, and so is waiting for that lock.
// RUN: %cc -shared -fPIC -DLIBRARY %s -o %t.so
// RUN: %cc -pthread -rdynamic %s -o %t
// RUN: %run %t %t.so region
// RUN: %run %t %t.so nowait
//
// Stock hangs. So would PoCL, where opencl/inside_dlopen.c checks the refusal.
// UNSUPPORTED: stock-library, opencl-pocl

#include <omp.h>
#include <stdatomic.h>
#include <unistd.h>

extern atomic_int constructor_started, regions_on_device;
void offload_in_program(void);

#ifdef LIBRARY

__attribute__((constructor)) static void set_up(void) {
  constructor_started = 1;
  usleep(200000);
  offload_in_program();
  int on_device = 0, weights[4] = {1};
  omp_event_handle_t event;
#pragma omp task detach(event) depend(out : on_device)
  {
  }
#pragma omp target nowait map(from : on_device) firstprivate(weights) depend(inout : on_device)
  on_device = weights[0] * !omp_is_initial_device();
  weights[0] = 100;
  omp_fulfill_event(event);
#pragma omp taskwait
  regions_on_device += on_device;
}

#else

#include <dlfcn.h>
#include <pthread.h>

#include "expect.h"

atomic_int constructor_started, regions_on_device;

void offload_in_program(void) {
  int on_device = 0;
#pragma omp target map(from : on_device)
  on_device = !omp_is_initial_device();
  regions_on_device += on_device;
}

static void* work(void* kind) {
  while (!constructor_started) {
    usleep(1000);
  }
  if (strcmp(kind, "region") == 0) {
    offload_in_program();
    return NULL;
  }
  int on_device = 0;
#pragma omp target nowait map(from : on_device)
  on_device = !omp_is_initial_device();
#pragma omp taskwait
  regions_on_device += on_device;
  return NULL;
}

int main(int argc, char** argv) {
  alarm(120);
  // libomp itself calls the loader under a lock of its own as it starts.
  EXPECT(omp_get_max_threads() > 0);
  pthread_t thread;
  pthread_create(&thread, NULL, work, argv[2]);
  EXPECT(dlopen(argv[1], RTLD_NOW) != NULL);
  pthread_join(thread, NULL);
  EXPECT_EQ(regions_on_device, 3);
  return finish();
}

#endif
