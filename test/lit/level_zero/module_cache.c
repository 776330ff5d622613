// The driver's binaries are kept on disk, and nothing that befalls them harms a program.
// REQUIRES: simulator
// UNSUPPORTED: wrap-minimal
// RUN: %cc %s -o %t && rm -rf %t.cache %t.home
// DEFINE: %{cached} = env GANTRY_LOG=debug GANTRY_MODULE_CACHE=%t.cache
// DEFINE: %{builds} = 2>&1 | FileCheck %s --check-prefix=BUILDS --implicit-check-not=warning
// DEFINE: %{hits} = 2>&1 | FileCheck %s --check-prefix=HITS --implicit-check-not='built a module'
//
// The second card is like the first, so it shares the entry.
// RUN: %{cached} %run %t %{builds}
// BUILDS: built a module
// BUILDS: device 1: module cache hit
// BUILDS: PASS
// RUN: %{cached} %run %t %{hits}
// HITS: device 0: module cache hit
// HITS: PASS
// RUN: test "$(stat -c %%a %t.cache %t.cache/* | xargs)" = '700 600'
//
// A damaged entry, and one that the driver refuses, are replaced.
// RUN: truncate -s -1 %t.cache/*
// RUN: %{cached} %run %t %{builds}
// RUN: %{cached} %sim --devices 2 --fail zeModuleCreate:1 -- %witness %t %{builds}
// RUN: %{cached} %run %t %{hits}
//
// Other flags, another kind of device, another driver and another image each have an entry.
// RUN: %{cached} LIBOMPTARGET_LEVEL_ZERO_COMPILATION_OPTIONS=-g %run %t %{builds}
// RUN: %{cached} %sim --devices 2 --arch skl -- %witness %t %{builds}
// RUN: %{cached} gantry-sim level_zero --devices 2 --driver %if new-driver %{old%} %else %{new%} \
// RUN:   -- %witness %t %{builds}
// RUN: %cc %s -DSTEP=2 -o %t.other && %{cached} %run %t.other %{builds}
// RUN: test $(ls %t.cache | wc -l) = 5
//
// With room for one entry, a new one displaces the rest.
// RUN: %{cached} GANTRY_MODULE_CACHE_LIMIT=$(($(stat -c %%s %t.cache/* | sort -n | tail -1) + 100)) \
// RUN:   LIBOMPTARGET_LEVEL_ZERO_COMPILATION_OPTIONS=-ze-opt-disable %run %t %{builds}
// RUN: test $(ls %t.cache | wc -l) = 1
//
// Processes that start together leave one whole entry.
// RUN: rm -r %t.cache && seq 4 | xargs -P4 -n1 %{cached} %run %t
// RUN: test $(ls %t.cache | wc -l) = 1 && %{cached} %run %t %{hits}
//
// RUN: env -u GANTRY_MODULE_CACHE XDG_CACHE_HOME=%t.home %run %t
// RUN: rm %t.home/gantry/modules/*.module
// RUN: env GANTRY_MODULE_CACHE=off XDG_CACHE_HOME=%t.home %run %t
// RUN: rmdir %t.home/gantry/modules
//
// RUN: env GANTRY_MODULE_CACHE=%t/under-a-file %run %t 2>&1 | FileCheck %s --check-prefix=UNWRITABLE
// UNWRITABLE: warning: the module cache cannot keep a binary, {{.*}}under-a-file': Not a directory
// UNWRITABLE-NOT: warning
// UNWRITABLE: PASS

#include "expect.h"

#ifndef STEP
#define STEP 1
#endif

// A cached binary must hold the first value, not what a run left.
#pragma omp begin declare target
int counter = 40;
#pragma omp end declare target

int main(void) {
  for (int device = 0; device < 2; device++) {
    int seen = 0;
#pragma omp target map(from : seen) device(device)
    seen = counter += STEP;
    EXPECT_EQ(seen, 40 + STEP);
  }
  return finish();
}
