// A variable that a program and its libraries all define has one device address, which never
// changes.
// Only gantry-link lets an image use another's copy, and only Gantry's library tells it to.
// UNSUPPORTED: stock-library || stock-runtime
// RUN: %cxx -shared -fPIC -DLIBRARY=linked %s -o %t.so
// RUN: %cxx -shared -fPIC -DLIBRARY=first -DOPENED %s -o %t.first.so
// RUN: %cxx -shared -fPIC -DLIBRARY=second -DOPENED %s -o %t.second.so
// RUN: %cxx -rdynamic %s %t.so -o %t && env STEM=%t %run %t
// RUN: env STEM=%t EARLY=1 %run %t
// RUN: env STEM=%t GANTRY_LAZY_LOAD=off %run %t

#include <cstdint>
#include <cstdlib>

struct Counter {
  int value;
  Counter() { *(volatile int*)&value = 5; }
  ~Counter() { *(volatile int*)&value = -1; }
};

#pragma omp begin declare target
__attribute__((weak)) int table[4] = {1, 2, 3, 4};
__attribute__((weak)) Counter counter;
#pragma omp end declare target

// The program has only a host's copy of this, so it lives in the first library that uses it.
#ifdef OPENED
extern "C" {
#pragma omp begin declare target
__attribute__((weak)) int among_libraries = 10;
#pragma omp end declare target
}
#elif !defined LIBRARY
extern "C" {
int among_libraries = 10;
}
#endif

struct Seen {
  uintptr_t table;
  uintptr_t through_initialiser;
  uintptr_t through_constructor;
  int counter;
  int among_libraries;
};

#ifdef LIBRARY

#pragma omp begin declare target
static struct {
  char tag;
  int* third;
} view = {'v', &table[2]};

static struct Cursor {
  int* at;
  explicit Cursor(int* data) { *(int* volatile*)&at = data + 1; }
} cursor(table);
#pragma omp end declare target

extern "C" Seen LIBRARY() {
  Seen seen = {};
#pragma omp target map(seen)
  {
    seen = {(uintptr_t)table, (uintptr_t)view.third, (uintptr_t)cursor.at, ++counter.value};
#ifdef OPENED
    seen.among_libraries = ++among_libraries;
#endif
  }
  return seen;
}

#ifndef OPENED
// This runs before the program has registered its image.
__attribute__((constructor)) static void offload_early() {
  if (getenv("EARLY") != nullptr) {
#pragma omp target
    table[3] = 4;
  }
}
#endif

#else

#include <dlfcn.h>

#include <string>

#include "device_memory.h"

extern "C" Seen linked();

struct Library {
  explicit Library(const char* name)
      : handle(dlopen((std::string(getenv("STEM")) + "." + name + ".so").c_str(), RTLD_NOW)),
        look((Seen (*)())dlsym(handle, name)) {}

  void* handle;
  Seen (*look)();
};

static int count_in_program() {
  int count = 0;
#pragma omp target map(from : count)
  count = ++counter.value;
  return count;
}

static void every_image_has_the_address_that_the_host_gives() {
  const uintptr_t address = (uintptr_t)device_address(table);
  const Seen seen = linked();
  EXPECT_EQ(seen.table, address);
  EXPECT_EQ(seen.through_initialiser, address + 2 * sizeof(int));
  EXPECT_EQ(seen.through_constructor, address + sizeof(int));
  uintptr_t own = 0;
#pragma omp target map(from : own)
  own = (uintptr_t)table;
  EXPECT_EQ(own, address);
}

static void an_attached_pointer_outlasts_a_librarys_kernel() {
  struct {
    int* data;
  } view = {table};
#pragma omp target data map(to : view, view.data[0 : 4])
  {
    linked();
#pragma omp target
    view.data[0] = 42;
  }
#pragma omp target update from(table)
  EXPECT_EQ(table[0], 42);
}

static void a_library_constructs_and_destroys_only_its_own_copy() {
  const int before = count_in_program();
  const Library library("first");
  EXPECT_EQ(library.look().counter, before + 1);
  dlclose(library.handle);
  EXPECT_EQ(count_in_program(), before + 2);
}

static void a_variable_outlasts_the_library_that_it_lives_in() {
  const Library first("first");
  const int before = first.look().among_libraries;
  const Library second("second");
  EXPECT_EQ(second.look().among_libraries, before + 1);
  void* const address = device_address(&among_libraries);
  dlclose(first.handle);
  EXPECT_EQ(second.look().among_libraries, before + 2);
  EXPECT(device_address(&among_libraries) == address);
  dlclose(second.handle);
}

int main(int argc, char** argv) {
  CASE(every_image_has_the_address_that_the_host_gives);
  CASE(an_attached_pointer_outlasts_a_librarys_kernel);
  CASE(a_library_constructs_and_destroys_only_its_own_copy);
  CASE(a_variable_outlasts_the_library_that_it_lives_in);
  return finish();
}

#endif
