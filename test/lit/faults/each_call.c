// Whichever call of a vendor or a plugin fails, the program gets the right result or a clear error.
// inputs/sweep.py says what else must hold. This is its workload, which uses everything.
// REQUIRES: (strict-simulator && gantry-runtime && !wrapped) || (host && wrap-staging)
// UNSUPPORTED: stock-library
// RUN: %cc -gline-tables-only %s -o %t && cd %build/test/kernels
//
// DEFINE: %{share} = %if full && !sanitizer && !wrap-minimal && (host || (gfx90a && clang-22) || \
// DEFINE:   (new-driver && conda-loader)) %{ --all %}
// RUN: python3 %S/inputs/sweep.py %{share} --scratch %t.scratch \
// RUN:   %if simulator %{ --simulator "%sim --devices 2" %} -- %witness %t

#include "api.h"
#include "conformance_image.h"

typedef unsigned long long u64;

enum { kSmall = 64, kLarge = 3 << 19, kGaveUp = 3 };

// A program may try again after a routine has failed. The sweep fails a call at most twice running.
#define PERSIST(succeeded)                      \
  for (int tries = 0; !(succeeded); tries++) {  \
    if (tries == 2) {                           \
      printf("gave up at line %d\n", __LINE__); \
      exit(kGaveUp);                            \
    }                                           \
  }
#define PERSIST_IN(call) PERSIST(reported(call) == GANTRY_SUCCESS)

static gantry_error_code reported(gantry_error_code code) {
  if (code != GANTRY_SUCCESS) {
    printf("gantry: error: %s\n", gantry_last_error());
  }
  return code;
}

int total = 40;
#pragma omp declare target to(total)

static char large[kLarge];

// Every kernel adds, so that one that runs twice shows as well as one that is lost.
static void maps(void) {
  struct {
    int count;
    int* values;
  } list = {3, (int[]){1, 2, 3}};
  int sum = 0;
#pragma omp target teams distribute parallel for map(to : list, list.values[0 : 3]) \
    reduction(+ : sum) num_teams(1)
  for (int i = 0; i < 3; i++) {
    sum += list.count * list.values[i];
  }
  EXPECT_EQ(sum, 18);

  large[0] = large[kLarge - 1] = 1;
#pragma omp target map(large)
  {
    large[0] += 1;
    large[kLarge - 1] += 2;
  }
  EXPECT(large[0] == 2 && large[kLarge - 1] == 3);
}

static void strided_updates(void) {
  int table[4][8] = {0};
#pragma omp target data map(table)
  {
    table[2][5] = 7;
#pragma omp target update to(table[0 : 2 : 2][4 : 3])
    table[2][5] = 0;
#pragma omp target update from(table[0 : 2 : 2][4 : 3])
    EXPECT_EQ(table[2][5], 7);
  }
}

static void globals_and_output(void) {
#pragma omp target nowait
  {
    total += 2;
    printf("a kernel prints %d\n", total);
  }
#pragma omp taskwait
#pragma omp target update from(total)
  EXPECT_EQ(total, 42);
}

static void routines(void) {
  const int host = omp_get_initial_device();
  const int peer = host - 1;
  char* first;
  char* second;
  PERSIST(first = omp_target_alloc(kLarge, DEVICE));
  PERSIST(second = omp_target_alloc(kLarge, peer));
  PERSIST(omp_target_memset(first, 5, kLarge, DEVICE));
  PERSIST(omp_target_memcpy(first, "abcdefgh", 8, 0, 0, DEVICE, host) == 0);
  PERSIST(omp_target_memcpy(first, first, 8, 8, 0, DEVICE, DEVICE) == 0);
  PERSIST(omp_target_memcpy(second, first, kLarge, 0, 0, peer, DEVICE) == 0);
  PERSIST(omp_target_memcpy(large, second, kLarge, 0, 0, host, peer) == 0);
  EXPECT(large[0] == 'a' && large[15] == 'h' && large[kLarge - 1] == 5);

  char corner[2][2] = {0};
  const size_t square[] = {2, 2}, origin[] = {0, 0}, rows[] = {4, 4};
  PERSIST(omp_target_memcpy_rect(corner, first, 1, 2, square, origin, origin, square, rows, host,
                                 DEVICE) == 0);
  EXPECT(memcmp(corner, "abef", 4) == 0);
  omp_target_free(second, peer);

  char* pinned;
  PERSIST(pinned = llvm_omp_target_alloc_host(kSmall, DEVICE));
  PERSIST(omp_target_memcpy(pinned, first, kSmall, 0, 0, host, DEVICE) == 0);
  EXPECT_EQ(pinned[9], 'b');
  llvm_omp_target_free_host(pinned, DEVICE);
  PERSIST(pinned = llvm_omp_target_alloc_shared(kSmall, DEVICE));
  llvm_omp_target_free_shared(pinned, DEVICE);

  PERSIST(llvm_omp_target_lock_mem(large, kLarge, DEVICE));
  large[1] = 0;
  PERSIST(omp_target_memcpy(large, first, kLarge, 0, 0, host, DEVICE) == 0);
  EXPECT_EQ(large[1], 'b');
  llvm_omp_target_unlock_mem(large, DEVICE);
  omp_target_free(first, DEVICE);
}

static void interop(void) {
  omp_interop_t object = omp_interop_none;
#pragma omp interop init(targetsync : object)
  if (has_feature("gpu")) {
    PERSIST(omp_get_interop_ptr(object, omp_ipr_targetsync, NULL));
  }
#pragma omp interop destroy(object)
}

static void modules_streams_and_events(void) {
  gantry_module_handle module;
  gantry_kernel_handle kernel;
  gantry_symbol_handle counter;
  gantry_kernel_properties properties;
  PERSIST_IN(gantry_module_load_file(conformance_image(), &module));
  PERSIST_IN(gantry_module_get_kernel(module, DEVICE, "bump_counter", &kernel));
  PERSIST_IN(gantry_kernel_get_properties(kernel, &properties));
  PERSIST_IN(gantry_module_get_symbol(module, DEVICE, "counter", &counter));
  u64 value = 100;
  PERSIST_IN(gantry_symbol_write(counter, 0, &value, sizeof value));

  gantry_stream_handle stream;
  gantry_event_handle event;
  const gantry_grid grid = {{1}, {1}};
  const gantry_argument step = GANTRY_ARGUMENT(value);
  PERSIST_IN(gantry_stream_create(DEVICE, &stream));
  PERSIST_IN(gantry_kernel_launch(kernel, &grid, &step, 1, NULL));
  PERSIST_IN(gantry_kernel_launch(kernel, &grid, &step, 1, &stream));
  PERSIST_IN(gantry_stream_record_event(stream, &event));
  PERSIST_IN(gantry_device_wait_event(DEVICE, event));
  PERSIST_IN(gantry_event_synchronize(event));
  reported(gantry_event_release(event));
  PERSIST_IN(gantry_device_record_event(DEVICE, &event));
  PERSIST_IN(gantry_stream_wait_event(stream, event));
  void* address;
  PERSIST_IN(gantry_symbol_get(counter, &address, NULL));
  PERSIST_IN(gantry_stream_download(stream, &value, address, sizeof value));
  PERSIST_IN(gantry_stream_synchronize(stream));
  EXPECT_EQ(value, 300);
  reported(gantry_event_release(event));
  reported(gantry_stream_release(stream));
  reported(gantry_module_unload(module));

  gantry_symbol_handle symbol;
  int seen = 0;
  PERSIST_IN(gantry_symbol_by_address(DEVICE, &total, &symbol));
  PERSIST_IN(gantry_symbol_read(symbol, 0, &seen, sizeof seen));
  EXPECT_EQ(seen, 42);
}

// A preloaded LeakSanitizer starts at the first allocation, and deadlocks if atexit() makes that.
static void start_leak_checker(void) {
  void* volatile block = malloc(1);
  free(block);
}
__attribute__((section(".preinit_array"), used)) static void (*starter)(void) = start_leak_checker;

int main(int argc, char** argv) {
  CASE(maps);
  CASE(strided_updates);
  CASE(globals_and_output);
  CASE(routines);
  CASE(interop);
  CASE(modules_streams_and_events);
  omp_pause_resource(omp_pause_soft, DEVICE);
  omp_pause_resource(omp_pause_soft, omp_get_num_devices() - 1);
  return finish();
}
