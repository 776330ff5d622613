// A plugin that was built on the first release's header still runs programs.
// REQUIRES: host
// UNSUPPORTED: wrapped
// RUN: %cc %s -o %t
// DEFINE: %{module} = %cached %clang -shared -fPIC -O2 -I%S/inputs
// RUN: %{module} %S/inputs/tiny.c -o %t.so
// RUN: env GANTRY_PLUGINS=%t.so %run %t
//
// Its table may end after the last slot that is required, or go on beyond ours.
// RUN: %{module} %S/inputs/resized_table.c -o %t.resized.so
// DEFINE: %{resized} = env GANTRY_PLUGINS=%t.resized.so
// RUN: %{resized} TABLE_BYTES=232 %run %t
// RUN: %{resized} TABLE_BYTES=2048 %run %t
// RUN: %{resized} TABLE_BYTES=224 not --crash %run %t 2>&1 | FileCheck %s
// CHECK: is not used: its table leaves a required slot null
//
// A plugin that is named twice has its devices once.
// RUN: ln -sf %t.so %t.again.so && env GANTRY_PLUGINS=%t.so,%t.again.so %run %t

#include "expect.h"

int declared = 5;
#pragma omp declare target to(declared)

static void has_its_one_device(void) {
  EXPECT_EQ(omp_get_num_devices(), 1);
}

// That plugin's regions take themselves for the host's, so their own copies are the proof.
static void regions_work_on_copies(void) {
  int kept = 1;
  int values[100] = {[99] = 3};
#pragma omp target map(to : kept) map(tofrom : values)
  {
    values[0] = values[99] + kept + declared;
    kept = 2;
    declared = 6;
  }
  EXPECT_EQ(values[0], 9);
  EXPECT_EQ(kept, 1);
}

static void deferred_regions_run_in_order(void) {
  int value = 1;
  for (int i = 0; i < 3; i++) {
#pragma omp target map(tofrom : value) nowait depend(inout : value)
    value = 2 * value + i;
  }
#pragma omp taskwait
  EXPECT_EQ(value, 12);
}

// Each of these would use an optional slot.
static void absent_slots_have_fallbacks(void) {
  int grid[4][4] = {{0}};
#pragma omp target data map(to : grid)
  {
#pragma omp target
    for (int i = 0; i < 16; i++) {
      grid[i / 4][i % 4] = i;
    }
#pragma omp target update from(grid[0 : 4][1 : 2])
  }
  EXPECT_EACH(i, 16, grid[i / 4][i % 4], i % 4 == 1 || i % 4 == 2 ? i : 0);
}

int main(int argc, char** argv) {
  CASE(has_its_one_device);
  CASE(regions_work_on_copies);
  CASE(deferred_regions_run_in_order);
  CASE(absent_slots_have_fallbacks);
  return finish();
}
