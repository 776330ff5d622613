// What LIBOMPTARGET_INFO, the trace and a bad setting make the runtime say.
// UNSUPPORTED: stock-library
// These are our messages.
// RUN: %cc -gline-tables-only %s -o %t
// RUN: %run %t 2>&1 | FileCheck %s --check-prefix=QUIET --implicit-check-not=gantry:
// QUIET: sum 3
//
// RUN: env LIBOMPTARGET_INFO=-1 %run %t 2>&1 | FileCheck %s --check-prefix=ALL
// ALL: gantry: info: device 0: entering target data at {{.*}}reports.c:{{[0-9]+}}
// ALL: to 'values' (32 bytes
// ALL: mapping 'values' (32 bytes {{.*}} to 0x
// ALL: copying 'values' (32 bytes {{.*}} to the device
// ALL: 'values' {{.*}} is present
// ALL: launching the target region in main, line {{[0-9]+}}
// ALL: copying 'sum' (4 bytes {{.*}} from the device
// ALL: unmapping 'values'
//
// RUN: env LIBOMPTARGET_INFO=16 %run %t 2>&1 | FileCheck %s --check-prefix=LAUNCHES --implicit-check-not=gantry:
// LAUNCHES-COUNT-3: gantry: info: device 0: launching
//
// RUN: %run %t dump 2>&1 | FileCheck %s --check-prefix=TABLE
// TABLE: the table has 1 mappings
// TABLE-NEXT: 'values' (32 bytes {{.*}} mapped at {{.*}} references 1, holds 0
//
// RUN: env GANTRY_LGO=info LIBOMPTARGET_NUM_INITIAL_STREAMS=many %run %t 2>&1 | FileCheck %s --check-prefix=SETTINGS
// SETTINGS-DAG: gantry: warning: GANTRY_LGO is not a setting and is ignored; did you mean GANTRY_LOG?
// SETTINGS-DAG: gantry: warning: LIBOMPTARGET_NUM_INITIAL_STREAMS='many' is not a number from 0 to 1024; using the default, 1
// SETTINGS-NOT: gantry:
//
// Streams are made at the start as asked, and after the first launch the cache serves every map.
// RUN: env GANTRY_LOG=trace LIBOMPTARGET_NUM_INITIAL_STREAMS=3 %run %t 2>&1 | FileCheck %s --check-prefix=CACHED
// CACHED-COUNT-3: new stream
// CACHED-NOT: new stream
// CACHED-COUNT-2: : launch
// CACHED-NOT: {{: alloc|: free|new stream}}
// CACHED: sum 3
//
// RUN: env GANTRY_LOG=trace LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD=0 %run %t 2>&1 | FileCheck %s --check-prefix=UNCACHED
// UNCACHED-COUNT-2: : launch
// UNCACHED: : free
// UNCACHED: : alloc 4 at

#include <omp.h>
#include <stdio.h>

int main(int argc, char** argv) {
  int values[8] = {1};
  _Alignas(64) int sum = 0;
#pragma omp target data map(to : values)
  {
    for (int i = 0; i < 3; i++) {
#pragma omp target map(tofrom : sum)
      sum += values[0];
    }
    if (argc > 1) {
      ompx_dump_mapping_tables();
    }
  }
  printf("sum %d\n", sum);
  return 0;
}
