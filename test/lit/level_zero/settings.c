// Each of the plugin's settings, by what the log says and by what the driver is asked.
// REQUIRES: simulator
// UNSUPPORTED: wrapped
// RUN: %cc %s -o %t
// DEFINE: %{sim} = env GANTRY_LOG=trace %sim --stats
//
// RUN: %{sim} -- %witness %t copies 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=DEFAULT,%if new-driver && conda-loader %{DRIVER%} %else %{EVENTS%}
// DRIVER: list on compute engine 0.0, ordered by the driver
// EVENTS: list on compute engine 0.0, ordered by events
// DEFAULT: copy h2d 100000 async
// DEFAULT: list on copy engine
// DEFAULT: copy d2d 100000 async
// DEFAULT: copy d2h 100000 async
// DEFAULT: copy h2d 2000000 sync
//
// RUN: env LIBOMPTARGET_LEVEL_ZERO_MAX_ASYNC_COPY_BYTES=100000 %{sim} -- %witness %t copies 2>&1 \
// RUN:   | FileCheck %s --check-prefix=THRESHOLD
// THRESHOLD: copy h2d 1024 async
// THRESHOLD: copy d2d 1024 async
// THRESHOLD: copy d2h 1024 async
// THRESHOLD: copy h2d 100000 sync
// THRESHOLD: copy d2d 100000 sync
// THRESHOLD: copy d2h 100000 sync
//
// Staging would cut the largest copies into several, and pin memory for them.
// RUN: env LIBOMPTARGET_LEVEL_ZERO_STAGING_BUFFER_SIZE=1 %{sim} -- %witness %t copies 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STAGING
// STAGING: copy h2d 1024 async
// STAGING: copy h2d 100000 sync
// STAGING: copy d2d 100000 async
// STAGING: copy d2h 100000 sync
// STAGING: stats: zeCommandListAppendMemoryCopy 9{{$}}
// STAGING: stats: zeMemAllocHost 1{{$}}
// RUN: env LIBOMPTARGET_LEVEL_ZERO_STAGING_BUFFER_SIZE=0 %{sim} -- %witness %t copies 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNSTAGED --implicit-check-not=zeMemAllocHost
// UNSTAGED: copy h2d 1024 sync
//
// RUN: env GANTRY_LEVEL_ZERO_COPY_ENGINE_BYTES=1G %{sim} -- %witness %t copies 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ONE-LIST
// RUN: %{sim} --arch skl -- %witness %t 2>&1 | FileCheck %s --check-prefix=ONE-LIST
// ONE-LIST: stats: zeCommandListCreateImmediate 1{{$}}
// RUN: env GANTRY_LEVEL_ZERO_COPY_ENGINE_BYTES=0 %{sim} -- %witness %t computes 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TWO-LISTS
// TWO-LISTS: stats: zeCommandListCreateImmediate 2{{$}}
//
// RUN: for mode in async async_ordered; do \
// RUN:   env LIBOMPTARGET_LEVEL_ZERO_COMMAND_MODE=$mode %{sim} -- %witness %t computes 2>&1 \
// RUN:     | FileCheck %s --check-prefix=EVENTS || exit 1; \
// RUN: done
//
// There is a wait for every command.
// RUN: env LIBOMPTARGET_LEVEL_ZERO_COMMAND_MODE=sync %{sim} -- %witness %t 2>&1 \
// RUN:   | awk '/zeCommandListAppend/ { commands += $NF } /zeEventHostSynchronize/ { waits = $NF } \
// RUN:          END { exit !(commands > 9 && waits == commands) }'
//
// RUN: env LIBOMPTARGET_LEVEL_ZERO_COMPILATION_OPTIONS='-ze-opt-disable -g' %{sim} -- \
// RUN:   %witness %t computes 2>&1 | FileCheck %s --check-prefix=FLAGS
// FLAGS: built a module with the flags '-cl-std=CL2.0 -cl-take-global-address {{.*}} -ze-opt-disable -g'
//
// The case holds 4 blocks of 2 MiB at once, 3 times over. Each pair is a value and the allocations
// that it leads to.
// RUN: for pair in :4 0:12 device:12 DEVICE,2:1 device,2,2:2 device,2,,4:4 all,2,1,device,0:4 \
// RUN:     host,0,shared:4 device,0,host:12; do \
// RUN:   env LIBOMPTARGET_LEVEL_ZERO_MEMORY_POOL=${pair%%:*} %{sim} -- %witness %t allocates 2>&1 \
// RUN:     | FileCheck %s --check-prefix=POOL -DCOUNT=${pair#*:} --implicit-check-not=warning \
// RUN:     || { echo $pair; exit 1; }; \
// RUN: done
// POOL: stats: zeMemAllocDevice [[COUNT]]{{$}}
// RUN: env LIBOMPTARGET_LEVEL_ZERO_MEMORY_POOL=device,2,0 %{sim} -- %witness %t allocates 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BAD-POOL
// BAD-POOL: warning: LIBOMPTARGET_LEVEL_ZERO_MEMORY_POOL is 'device,2,0', which is not
// BAD-POOL: stats: zeMemAllocDevice 4{{$}}
//
// RUN: %sim --devices 2 --arch skl,pvc -- env GANTRY_LOG=info %witness %t computes 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ROOTS
// ROOTS: device 0 is {{.*}}pvc
// ROOTS: device 1 is {{.*}}skl
// ROOTS: ran on 2 devices
// RUN: env GANTRY_LEVEL_ZERO_SUBDEVICES=on %sim --devices 2 --arch skl,pvc -- %witness %t \
// RUN:   | FileCheck %s --check-prefix=TILES
// TILES: ran on 3 devices

#include "device_memory.h"

static void copies(void) {
  static char out[2000000], back[sizeof out];
  const size_t sizes[] = {1024, 100000, sizeof out};
  char* first = omp_target_alloc(sizeof out, DEVICE);
  char* second = omp_target_alloc(sizeof out, DEVICE);
  for (int i = 0; i < 3; i++) {
    memset(out, i + 1, sizes[i]);
    upload(first, out, sizes[i]);
    EXPECT_EQ(omp_target_memcpy(second, first, sizes[i], 0, 0, DEVICE, DEVICE), 0);
    download(back, second, sizes[i]);
    EXPECT_EQ(memcmp(out, back, sizes[i]), 0);
  }
}

static void computes(void) {
  int value = 0;
  for (int device = 0; device < omp_get_num_devices(); device++) {
#pragma omp target map(tofrom : value) device(device)
    value += !omp_is_initial_device();
  }
  EXPECT_EQ(value, omp_get_num_devices());
  printf("ran on %d devices\n", value);
}

static void allocates(void) {
  for (int round = 0; round < 3; round++) {
    void* blocks[4];
    for (int i = 0; i < 4; i++) {
      EXPECT((blocks[i] = omp_target_alloc(2 << 20, DEVICE)) != NULL);
    }
    for (int i = 0; i < 4; i++) {
      omp_target_free(blocks[i], DEVICE);
    }
  }
}

int main(int argc, char** argv) {
  CASE(copies);
  CASE(computes);
  CASE(allocates);
  return finish();
}
