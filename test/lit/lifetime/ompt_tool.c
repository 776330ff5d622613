// Profilers and race detectors are OMPT tools. libomp starts one from inside our own start-up.
// RUN: %cc %s -o %t -Wl,--export-dynamic-symbol=ompt_start_tool && %run %t

#include "expect.h"

// As in omp-tools.h, which not every clang comes with.
typedef struct {
  int (*initialize)(void* lookup, int initial_device, void* data);
  void (*finalize)(void* data);
  void* data;
} Tool;

static int tools_started;

static int initialize(void* lookup, int initial_device, void* data) {
  tools_started++;
  return omp_get_num_devices() == initial_device;
}

static void finalize(void* data) {}

Tool* ompt_start_tool(unsigned version, const char* runtime) {
  static Tool tool = {initialize, finalize};
  return &tool;
}

int main(void) {
  int value = 1;
#pragma omp target map(tofrom : value)
  value += 2;
  EXPECT_EQ(value, 3);
  EXPECT_EQ(tools_started, 1);
  return finish();
}
