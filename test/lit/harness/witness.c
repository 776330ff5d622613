// Preloaded into every test program, to prove where it ran. It appends lines to WITNESS_LOG:
//
//   library PATH   the libomptarget that the program uses
//   launched       a kernel ran on a device
//   declined       a kernel was left to the host, though offloading was mandatory
//
// It launches nothing itself, so traces, counts and the order of start-up stay as they were.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gantry/gantry.h"

typedef int Launch(void* location, int64_t device, int32_t teams, int32_t threads, void* key,
                   void* arguments);

static void record(const char* event, const char* detail) {
  const char* path = getenv("WITNESS_LOG");
  int file = path ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644) : -1;
  if (file >= 0) {
    dprintf(file, "%s%s\n", event, detail);
    close(file);
  }
}

// A program that loads its offloading code with dlopen keeps libomptarget out of the global scope.
static void* find_in_runtime(const char* name) {
  static const char* const kLibraries[] = {"libomptarget.so.22.1", "libomptarget.so.19.1"};
  void* symbol = dlsym(RTLD_NEXT, name);
  for (int i = 0; i < 2 && !symbol; i++) {
    void* library = dlopen(kLibraries[i], RTLD_LAZY | RTLD_NOLOAD);
    symbol = library ? dlsym(library, name) : NULL;
  }
  return symbol;
}

static Launch* find_launch(void) {
  static Launch* _Atomic launch;
  if (!launch) {
    void* symbol = find_in_runtime("__tgt_target_kernel");
    Dl_info place;
    if (symbol && dladdr(symbol, &place)) {
      record("library ", place.dli_fname);
    }
    launch = (Launch*)symbol;
  }
  return launch;
}

static int ask_runtime(const char* routine) {
  return ((int (*)(void))find_in_runtime(routine))();
}

static int had_to_offload(int64_t device) {
  const char* policy = getenv("OMP_TARGET_OFFLOAD");
  if (!policy || strcmp(policy, "mandatory") != 0) {
    return 0;
  }
  if (device == -1) {
    device = ask_runtime("omp_get_default_device");
  }
  return device != -1 && device != ask_runtime("omp_get_initial_device");
}

// Covers the programs that launch nothing.
__attribute__((constructor)) static void record_library(void) {
  find_launch();
}

static void record_launch(void) {
  static atomic_flag launched = ATOMIC_FLAG_INIT;
  if (!atomic_flag_test_and_set(&launched)) {
    record("launched", "");
  }
}

// HIP's launches come this way.
__attribute__((visibility("default"))) gantry_error_code gantry_kernel_launch(
    gantry_kernel_handle kernel, const gantry_grid* grid, const gantry_argument* arguments,
    size_t argument_count, const gantry_stream_handle* stream) {
  static __typeof__(gantry_kernel_launch)* _Atomic launch;
  if (!launch) {
    launch = (__typeof__(gantry_kernel_launch)*)find_in_runtime("gantry_kernel_launch");
  }
  const gantry_error_code code = launch(kernel, grid, arguments, argument_count, stream);
  if (code == GANTRY_SUCCESS) {
    record_launch();
  }
  return code;
}

__attribute__((visibility("default"))) Launch __tgt_target_kernel;

int __tgt_target_kernel(void* location, int64_t device, int32_t teams, int32_t threads, void* key,
                        void* arguments) {
  int declined = find_launch()(location, device, teams, threads, key, arguments);
  if (!declined) {
    record_launch();
  }
  if (declined && had_to_offload(device)) {
    record("declined", "");
  }
  return declined;
}
