// Samples the memory that the process holds, and says whether it has stopped growing.
#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

// In KiB.
typedef struct {
  long host;
  long card;
} MemoryUse;

static long resident_kib(void) {
  long pages = 0;
  FILE* file = fopen("/proc/self/statm", "r");
  if (!file || fscanf(file, "%*d %ld", &pages) != 1) {
    perror("/proc/self/statm");
    _exit(1);
  }
  fclose(file);
  return pages * (sysconf(_SC_PAGESIZE) / 1024);
}

// NVIDIA's driver is asked, rather than the runtime under test. Zero on any other device; the
// memory of the CPU device and of the simulators is resident on the host.
static long card_kib(void) {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (!driver) {
    return 0;
  }
  int (*retain)(void**, int) = dlsym(driver, "cuDevicePrimaryCtxRetain");
  int (*push)(void*) = dlsym(driver, "cuCtxPushCurrent_v2");
  int (*ask)(size_t*, size_t*) = dlsym(driver, "cuMemGetInfo_v2");
  int (*pop)(void**) = dlsym(driver, "cuCtxPopCurrent_v2");
  void* context;
  size_t available;
  size_t total;
  if (retain(&context, 0) || push(context) || ask(&available, &total) || pop(&context)) {
    fputs("FAIL: the CUDA driver does not say how much memory is free\n", stderr);
    _exit(1);
  }
  return (long)((total - available) / 1024);
}

static MemoryUse sample_memory(void) {
  return (MemoryUse){resident_kib(), card_kib()};
}

// Pools grow until they have met the busiest moment, so the first half of a run does not count.
// Over half a million operations, this allowance is half of malloc's smallest block for each.
static bool is_flat(MemoryUse halfway, MemoryUse last) {
  enum { kAllowanceKib = 8192 };
  return last.host - halfway.host <= kAllowanceKib && last.card - halfway.card <= kAllowanceKib;
}
