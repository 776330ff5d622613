// -1, which is omp_initial_device, names the host in the device clause of every construct.
// RUN: %cc -fopenmp-version=52 %s -o %t && %run %t
// RUN: %cxx -fopenmp-version=52 -x c++ %s -o %t && %run %t

#include "device_memory.h"

enum { kInitialDevice = -1 };
static volatile int variable = kInitialDevice;

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define EXPECT_ON_HOST(wanted, ...)                    \
  {                                                    \
    int on_host = -1;                                  \
    PRAGMA(omp target __VA_ARGS__ map(from : on_host)) \
    on_host = omp_is_initial_device();                 \
    PRAGMA(omp taskwait)                               \
    EXPECT_EQ(on_host, wanted);                        \
  }

static void regions(void) {
  EXPECT_ON_HOST(true, device(variable));
  EXPECT_ON_HOST(true, device(kInitialDevice));
  EXPECT_ON_HOST(true, device(device_num : -1));
  EXPECT_ON_HOST(true, device((signed char)variable) nowait);
  EXPECT_ON_HOST(true, teams num_teams(1) device(variable < 0 ? -1 : 0));
  EXPECT_ON_HOST(false, device(variable + 1));
}

static void the_expression_is_evaluated_once(void) {
  int next = kInitialDevice;
  EXPECT_ON_HOST(true, device(next++));
  EXPECT_EQ(next, 0);
}

static void data_constructs(void) {
  int value = 1;
#pragma omp target enter data map(to : value) device(variable)
  EXPECT(!present(&value));
#pragma omp target data map(value) device(-1)
  EXPECT(!present(&value));

#pragma omp target enter data map(to : value)
  value = 2;
#pragma omp target update from(value) device(variable)
#pragma omp target update from(value) device(variable) nowait
#pragma omp taskwait
#pragma omp target exit data map(from : value) device(variable)
  EXPECT_EQ(value, 2);
  EXPECT(present(&value));
#pragma omp target exit data map(delete : value)
}

static int device(int number) {
  return number;
}

static void a_function_may_be_called_device(void) {
  EXPECT_ON_HOST(false, if (device(-1) < 0) device(device(0)));
}

int main(int argc, char** argv) {
  CASE(regions);
  CASE(the_expression_is_evaluated_once);
  CASE(data_constructs);
  CASE(a_function_may_be_called_device);
  return finish();
}
