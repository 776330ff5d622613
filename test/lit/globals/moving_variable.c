// A library that gantry-link has not linked uses only its own copy of a variable, so the variable
// moves to whichever image runs a kernel. Once the program has its device address, that would go
// stale, and the program stops instead.
// Stock binds the variable to one image only. A delayed kernel on the CPU runs inside a poll. Only
// gantry-link can link for Intel. LLVM 19 crashes on its own runtime for NVIDIA at -O0.
// UNSUPPORTED: stock-library || (host && wrap-delay) || spirv64
// RUN: env LIT_CLANG=clang-19 %cc --gantry-device-runtime=stock -shared -fPIC -pthread -DLIBRARY \
// RUN:   -O2 %s -o %t.so
// RUN: %cc -pthread %s %t.so -o %t && %run %t
// RUN: not --crash %run %t attached 2>&1 | FileCheck %s --check-prefixes=CHECK,ATTACHED
// RUN: not --crash %run %t asked_for 2>&1 | FileCheck %s --check-prefixes=CHECK,GIVEN
// RUN: not --crash %run %t used_as_device_address 2>&1 | FileCheck %s --check-prefixes=CHECK,GIVEN
// CHECK: gantry: error: {{.*}}'table' {{.*}} is defined by several images
// ATTACHED-SAME: a mapped pointer is attached to its device address, which would go stale
// GIVEN-SAME: the program has been given its device address, which would go stale

__attribute__((weak)) int table[4] = {1, 1, 1, 1};
#pragma omp declare target to(table)

void add_in_library(void);

#ifdef LIBRARY

void add_in_library(void) {
#pragma omp target
  table[0] += 1;
}

#else

#include "latch.h"

static struct {
  int* data;
} view = {table};

static int first(void) {
#pragma omp target update from(table)
  return table[0];
}

static void add_in_program(void) {
#pragma omp target
  table[0] += 10;
}

static void asking_whether_it_is_present_pins_nothing(void) {
  add_in_program();
  const int before = first();
  EXPECT(present(table));
  add_in_library();
  EXPECT_EQ(first(), before + 1);
}

static void nor_does_a_pointer_that_is_attached_no_more(void) {
  add_in_program();
  const int before = first();
#pragma omp target map(to : view, view.data[0 : 4])
  view.data[0] += 100;
  add_in_library();
  EXPECT_EQ(first(), before + 101);
}

static void* add_in_library_on_a_thread(void* unused) {
  add_in_library();
  return unused;
}

static void while_a_kernel_uses_it(Latch* latch) {
  const int before = first();
#pragma omp target nowait is_device_ptr(latch)
  {
    wait_at(latch);
    table[0] += 100;
  }
  wait_until_reached(latch);
  if (latch->is_open) {
#pragma omp taskwait
  }
  // Neither a look-up nor a kernel of the same image waits, but the library's does.
  EXPECT(present(table));
#pragma omp target
  table[2] += 1;
  pthread_t thread;
  pthread_create(&thread, NULL, add_in_library_on_a_thread, NULL);
  usleep(20000);
  latch->is_open = 1;
  pthread_join(thread, NULL);
#pragma omp taskwait
  EXPECT_EQ(first(), before + 101);
}

static void only_another_images_kernel_waits_for_one_that_runs(void) {
  with_latch(while_a_kernel_uses_it);
}

static void escape(const char* how) {
  add_in_program();
  if (strcmp(how, "attached") == 0) {
#pragma omp target enter data map(to : view, view.data[0 : 4])
  } else if (strcmp(how, "asked_for") == 0) {
    device_address(table);
  } else {
#pragma omp target data use_device_addr(table)
    printf("%p\n", (void*)table);
  }
  add_in_program();
  add_in_library();
}

int main(int argc, char** argv) {
  if (argc > 1) {
    escape(argv[1]);
    return 0;
  }
  CASE(asking_whether_it_is_present_pins_nothing);
  CASE(nor_does_a_pointer_that_is_attached_no_more);
  CASE(only_another_images_kernel_waits_for_one_that_runs);
  return finish();
}

#endif
