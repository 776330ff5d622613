// One source, compiled several times into objects and libraries. Each copy keeps its own kernels,
// its own static and hidden variables, and its own indirect functions.
// RUN: %cc -fopenmp-version=51 -c -DFACTOR=2 %s -o %t.2.o
// RUN: %cc -fopenmp-version=51 -c -DFACTOR=3 %s -o %t.3.o
// RUN: %cc -fopenmp-version=51 -shared -fPIC -fvisibility=hidden -DFACTOR=4 -DLIBRARY %s -o %t.4.so
// RUN: %cc -fopenmp-version=51 -shared -fPIC -fvisibility=hidden -DFACTOR=5 -DLIBRARY %s -o %t.5.so
// RUN: %cc -fopenmp-version=51 -shared -fPIC -fvisibility=hidden -DFACTOR=6 -DLIBRARY %s -o %t.6.so
// RUN: %cc %s %t.2.o %t.3.o %t.4.so %t.5.so -o %t && env OPENED=%t.6.so %run %t

typedef struct {
  int (*scale)(int value);
  int (*count)(int start);
  int (*look_up)(void);
} Copy;

#ifdef FACTOR

#ifdef LIBRARY
#define OWN
#else
#define OWN static
#endif

OWN int counter;
OWN int linked[2] = {FACTOR};
#pragma omp declare target to(counter) link(linked)

OWN int factor(void) {
  return FACTOR;
}
#pragma omp declare target to(factor) indirect

OWN int scale(int value) {
#pragma omp target teams distribute parallel for num_teams(1) reduction(* : value)
  for (int i = 0; i < 1; i++) {
    value *= FACTOR;
  }
  return value;
}

OWN int count(int start) {
  counter = start;
#pragma omp target map(always, tofrom : counter)
  counter += factor();
  return counter;
}

OWN int look_up(void) {
  int value = 0;
#pragma omp target map(to : linked) map(from : value)
  value = linked[0];
  return value;
}

#define JOIN(first, second) first##second
#define COPY(number) JOIN(copy_, number)
__attribute__((visibility("default"))) Copy COPY(FACTOR) = {scale, count, look_up};

#else

#include <dlfcn.h>

#include "expect.h"

extern Copy copy_2, copy_3, copy_4, copy_5;

static void expect_factor(const Copy* copy, int factor) {
  EXPECT_EQ(copy->scale(10), 10 * factor);
  EXPECT_EQ(copy->count(100), 100 + factor);
  EXPECT_EQ(copy->look_up(), factor);
}

static void objects(void) {
  expect_factor(&copy_2, 2);
  expect_factor(&copy_3, 3);
}

static void linked_libraries(void) {
  expect_factor(&copy_4, 4);
  expect_factor(&copy_5, 5);
}

static void an_opened_library(void) {
  void* library = dlopen(getenv("OPENED"), RTLD_NOW | RTLD_GLOBAL);
  if (EXPECT(library != NULL)) {
    expect_factor(dlsym(library, "copy_6"), 6);
  }
}

int main(int argc, char** argv) {
  CASE(objects);
  CASE(linked_libraries);
  CASE(an_opened_library);
  return finish();
}

#endif
