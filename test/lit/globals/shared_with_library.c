// Kernels in a program and in its shared library both see a declare target variable that target
// update sets: one host variable has one corresponding variable, however many images mention it.
// RUN: %cc -shared -fPIC -DLIBRARY %s -o %t.so
// RUN: %cc %s %t.so -o %t && %run %t
//
// Stock binds the variable to one image only.
// UNSUPPORTED: stock-library

// Device code cannot link against a shared library, so both images define the variable, as they
// would a C++ inline variable. The dynamic linker makes the two host definitions one.
__attribute__((weak)) int setting = 1;
#pragma omp declare target to(setting)

int read_in_library(int device);
void set_in_library(int wanted);
void double_in_library(int* mapped);

#ifdef LIBRARY

int read_in_library(int device) {
  int seen = 0;
#pragma omp target device(device) map(from : seen)
  seen = setting;
  return seen;
}

void set_in_library(int wanted) {
  setting = wanted;
#pragma omp target update to(setting)
}

void double_in_library(int* mapped) {
#pragma omp target
  *mapped *= 2;
}

#else

#include "device_memory.h"

static int read_in_program(void) {
  int seen = 0;
#pragma omp target map(from : seen)
  seen = setting;
  return seen;
}

static void both_images_see_updates(void) {
  EXPECT(read_in_library(DEVICE) == 1 && read_in_program() == 1);
  setting = 22;
#pragma omp target update to(setting)
  EXPECT_EQ(read_in_library(DEVICE), 22);
  EXPECT_EQ(read_in_program(), 22);
  set_in_library(333);
  EXPECT_EQ(read_in_library(DEVICE), 333);
  EXPECT_EQ(read_in_program(), 333);
}

static void an_image_loaded_after_the_update_sees_it(void) {
  int device = omp_get_num_devices() - 1;
  setting = 4444;
#pragma omp target update to(setting) device(device)
  EXPECT_EQ(read_in_library(device), 4444);
}

static void a_library_uses_the_programs_mappings(void) {
  int x = 21;
#pragma omp target data map(tofrom : x)
  double_in_library(&x);
  EXPECT_EQ(x, 42);
}

int main(int argc, char** argv) {
  CASE(both_images_see_updates);
  CASE(an_image_loaded_after_the_update_sees_it);
  CASE(a_library_uses_the_programs_mappings);
  return finish();
}

#endif
