// GANTRY_CHECK=1 lists at exit what was never released, the largest first, with its source line.
// UNSUPPORTED: stock-library
// These are our messages.
// RUN: %cc -gline-tables-only -shared -fPIC -DLIBRARY %s -o %t.so
// RUN: %cc -gline-tables-only %s -o %t
// RUN: env GANTRY_CHECK=1 %run %t leak %t.so 2>&1 | FileCheck %s --implicit-check-not=gantry:
//
// It says nothing when it is off, or when all is released, however late.
// RUN: %run %t leak %t.so 2>&1 | FileCheck %s --check-prefix=QUIET --implicit-check-not=gantry:
// RUN: env GANTRY_CHECK=1 %run %t 2>&1 | FileCheck %s --check-prefix=QUIET --implicit-check-not=gantry:
// QUIET: PASS
//
// RUN: %if compiler %{ objcopy --strip-debug %t %t.bare && env GANTRY_CHECK=1 %run %t.bare leak %t.so 2>&1 | FileCheck %s --check-prefix=BARE %}
// BARE: never released: the 9000 bytes {{.*}}, allocated in leak_allocations ({{.*}}.bare+0x{{[0-9a-f]+}})
// BARE: GANTRY_CHECK found {{.*}} (build with -g to see names and source lines)

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "device_memory.h"

#ifndef LIBRARY

static void* volatile kept;

__attribute__((noinline)) static void leak_allocations(void) {
  for (int i = 0; i < 3; i++) {
    // CHECK: gantry: warning: device 0 {{.*}}: never released: the 9000 bytes at 0x{{.*}}, allocated at {{.*}}leaks.c:[[# @LINE + 1]], in leak_allocations, and 2 more like it (26.37 KiB in all)
    kept = omp_target_alloc(9000, DEVICE);
  }
  // CHECK: gantry: warning: the host: never released: the 8000 bytes {{.*}} allocated at {{.*}}leaks.c:[[# @LINE + 1]], in leak_allocations
  kept = omp_target_alloc(8000, HOST);
  // CHECK: gantry: warning: device 0 {{.*}} the 7000 bytes {{.*}} allocated at {{.*}}leaks.c:[[# @LINE + 1]], in leak_allocations
  kept = omp_alloc(7000, llvm_omp_target_host_mem_alloc);
}

static void leak_mappings(void) {
  static char twice[6000];
  for (int i = 0; i < 2; i++) {
    // CHECK: gantry: warning: device 0 {{.*}}: never released: 'twice' (6000 bytes at {{.*}}), mapped at {{.*}}leaks.c:[[# @LINE + 1]]:1, with 2 references left
#pragma omp target enter data map(to : twice)
  }
  static char rows[100][50];
  for (int i = 0; i < 100; i++) {
    // CHECK: gantry: warning: {{.*}} 'rows[i][0:50]' (50 bytes {{.*}}leaks.c:[[# @LINE + 1]]:1, and 99 more like it
#pragma omp target enter data map(alloc : rows[i][0 : 50])
  }
  static char associated[4000];
  // CHECK: gantry: warning: {{.*}} the 4000 bytes {{.*}} associated by omp_target_associate_ptr at {{.*}}leaks.c:[[# @LINE + 1]], in leak_mappings
  EXPECT_EQ(omp_target_associate_ptr(associated, device_address(twice), 4000, 0, DEVICE), 0);
}

static void leak_in_a_closed_library(const char* path) {
  static char buffer[3000];
  void* library = dlopen(path, RTLD_NOW);
  ((void (*)(char*, void* volatile*))dlsym(library, "leak_in_library"))(buffer, &kept);
  EXPECT_EQ(dlclose(library), 0);
}

static void a_child_does_not_report_for_its_parent(void) {
  if (fork() == 0) {
    exit(0);
  }
  wait(NULL);
}

int declared = 1;
#pragma omp declare target to(declared)

static int late[8];
static void* late_block;
static pid_t parent;

__attribute__((destructor(101))) static void release_last(void) {
  if (getpid() == parent) {
#pragma omp target exit data map(release : late)
    omp_target_free(late_block, DEVICE);
  }
}

int main(int argc, char** argv) {
  parent = getpid();
  late_block = omp_target_alloc(64, DEVICE);
#pragma omp target enter data map(to : late)
  int seen = 0;
#pragma omp target map(from : seen)
  seen = declared;
  EXPECT_EQ(seen, 1);
  if (argc > 2) {
    leak_allocations();
    leak_mappings();
    leak_in_a_closed_library(argv[2]);
    if (has_feature("host")) {
      a_child_does_not_report_for_its_parent();
    }
  }
  return finish();
}

#else

void leak_in_library(char* buffer, void* volatile* kept) {
  // CHECK: gantry: warning: {{.*}} 'buffer[0:3000]' {{.*}} mapped at {{.*}}leaks.c:[[# @LINE + 1]]
#pragma omp target enter data map(to : buffer[0 : 3000])
#pragma omp target
  buffer[0] = 1;
  // CHECK: gantry: warning: {{.*}} the 2000 bytes {{.*}} allocated at {{.*}}leaks.c:[[# @LINE + 1]], in leak_in_library
  *kept = omp_target_alloc(2000, DEVICE);
}

// CHECK: gantry: warning: GANTRY_CHECK found 109 leaks, of 60.55 KiB{{$}}

#endif
