// A construct that cannot be carried out stops the program, naming the variable and the line.
// UNSUPPORTED: stock-library
// These are our messages.
// RUN: %cc -gline-tables-only %s -o %t
// DEFINE: %{case} = none
// DEFINE: %{stops} = not --crash %run %t %{case} 2>&1 | FileCheck %s --check-prefixes=CHECK,%{case} --implicit-check-not=survived
// What the program printed before is not lost.
// CHECK: a kernel ran

#include <omp.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int values[32];

static void absent(void) {
  // REDEFINE: %{case} = ABSENT
  // RUN: %{stops}
  // ABSENT: gantry: error: {{.*}}constructs.c:[[# @LINE + 1]]:{{.*}} failed on device 0 {{.*}}'values[0:8]' (32 bytes at {{.*}}) has the 'present' modifier, but is not mapped
#pragma omp target enter data map(present, alloc : values[0 : 8])
}

static void absent_beside_a_relative(int* pointer, int first) {
  int* elsewhere = pointer;
  pointer = values;
#pragma omp target enter data map(alloc : pointer[0 : 4])
  pointer = elsewhere;
  // REDEFINE: %{case} = OTHER_PART
  // RUN: %{stops}
  // OTHER_PART: 'pointer[first:4]' (16 bytes {{.*}} is not mapped; the nearest match is 'pointer[0:4]' (16 bytes {{.*}} mapped at {{.*}}constructs.c:[[# @LINE - 4]]
  // REDEFINE: %{case} = MOVED
  // RUN: %{stops}
  // MOVED: 'pointer[first:4]' {{.*}} is not mapped; the nearest match is 'pointer[0:4]'
#pragma omp target exit data map(present, from : pointer[first : 4])
}

// The construct's own allocation does not satisfy it.
static void absent_beside_alloc(int* one, int* other) {
  // REDEFINE: %{case} = BESIDE_ALLOC
  // RUN: %{stops}
  // BESIDE_ALLOC: 'other[0:4]' {{.*}} has the 'present' modifier, but is not mapped
#pragma omp target enter data map(alloc : one[0 : 4]) map(present, to : other[0 : 4])
}

static void absent_in_update(void) {
#pragma omp target enter data map(alloc : values[0 : 4])
  // REDEFINE: %{case} = PARTLY
  // RUN: %{stops}
  // PARTLY: target update failed {{.*}}'values[0:8]' {{.*}} only a part of it is mapped: 'values[0:4]' {{.*}} mapped at {{.*}}constructs.c:[[# @LINE - 3]]
#pragma omp target update to(present : values[0 : 8])
}

static void overlap(void) {
#pragma omp target enter data map(to : values[0 : 8])
  // REDEFINE: %{case} = OVERLAP
  // RUN: %{stops}
  // OVERLAP: constructs.c:[[# @LINE + 1]]:{{.*}}'values[4:8]' (32 bytes {{.*}} overlaps 'values[0:8]' (32 bytes {{.*}} mapped at {{.*}}constructs.c:[[# @LINE - 3]]
#pragma omp target enter data map(to : values[4 : 8])
}

int table[4];
#pragma omp declare target to(table)

static void overlap_with_a_declared_variable(int* pointer) {
  // REDEFINE: %{case} = DECLARED
  // RUN: %{stops}
  // DECLARED: 'pointer[0:5]' (20 bytes {{.*}} overlaps 'table' (16 bytes {{.*}}), a declare target variable
#pragma omp target enter data map(to : pointer[0 : 5])
}

static void overlap_in_one_construct(void) {
  int* left = values;
  int* right = values + 4;
  // REDEFINE: %{case} = ALIASES
  // RUN: %{stops}
  // ALIASES: 'right[0:8]' {{.*}} overlaps 'left[0:8]' {{.*}} in the same construct
#pragma omp target enter data map(to : left[0 : 8], right[0 : 8])
}

static void bad_sections(const char* which, int* pointer, long length) {
  printf("%s\n", which);
  // REDEFINE: %{case} = NEGATIVE
  // RUN: %{stops}
  // NEGATIVE: 'pointer[0:length]' {{.*}} has a negative length: -12 bytes
  // REDEFINE: %{case} = NULL
  // RUN: %{stops}
  // NULL: 'pointer[0:length]' {{.*}} null pointer
  // REDEFINE: %{case} = HUGE
  // RUN: %{stops}
  // HUGE: constructs.c:[[# @LINE + 1]]:{{.*}}'pointer[0:length]' {{.*}} out of memory: cannot allocate 128 TiB
#pragma omp target enter data map(to : pointer[0 : length])
}

static void bad_device(int device) {
  // REDEFINE: %{case} = DEVICE
  // RUN: %{stops}
  // DEVICE: constructs.c:[[# @LINE + 1]]:{{.*}} invalid device number 42: the devices are 0 to
#pragma omp target update to(values) device(device)
}

// The child is told; the parent is unharmed.
// RUN: %run %t FORK 2>&1 | FileCheck %s --check-prefixes=CHECK,FORK
// FORK: gantry: error: {{.*}} device 0 {{.*}} belongs to the parent of this forked process
// FORK: the quiet child exited with 0, and the other was stopped
// FORK: survived
static void offload_after_fork(void) {
  int status[2];
  fflush(stdout);
  for (int offloads = 0; offloads < 2; offloads++) {
    pid_t child = fork();
    if (child == 0) {
#pragma omp target update to(values) if (offloads)
      _exit(0);
    }
    waitpid(child, &status[offloads], 0);
  }
  printf("the quiet child exited with %d, and the other was %s\n", status[0],
         WIFSIGNALED(status[1]) ? "stopped" : "not");
}

// This one loses nothing, so the program goes on.
// RUN: %run %t EDGE 2>&1 | FileCheck %s --check-prefix=EDGE --implicit-check-not=gantry:
static void update_over_an_edge(void) {
#pragma omp target enter data map(to : values[0 : 8])
  values[7] = values[8] = 7;
  for (int round = 0; round < 3; round++) {
    // EDGE: gantry: warning: {{.*}}constructs.c:[[# @LINE + 1]]:1: target update of 'values[4:8]' (32 bytes {{.*}} overlaps the edge of 'values[0:8]' (32 bytes {{.*}} mapped at {{.*}}constructs.c:[[# @LINE - 3]]
#pragma omp target update from(values[4 : 8])
  }

  static int grid[4][4];
#pragma omp target enter data map(to : grid[2 : 2])
  // EDGE: gantry: warning: {{.*}} of 'grid[1:2]' {{.*}} overlaps the edge of 'grid[2:2]'
#pragma omp target update to(grid[1 : 2])
  // No row of this one crosses the edge, but some lie beyond it.
  // EDGE: gantry: warning: {{.*}} of 'grid[0:4][1:2]' {{.*}} overlaps the edge of 'grid[2:2]'
#pragma omp target update to(grid[0 : 4][1 : 2])
  // EDGE: came back as 0 and 7
  printf("came back as %d and %d\n", values[7], values[8]);
}

static int count_on_device(int count) {
#pragma omp target map(tofrom : count)
  count++;
  return count;
}

int main(int argc, char** argv) {
  const char* which = argv[argc - 1];
  printf("%s\n", count_on_device(1) == 2 ? "a kernel ran" : "wrong");
  if (strcmp(which, "ABSENT") == 0) {
    absent();
  } else if (strcmp(which, "OTHER_PART") == 0) {
    absent_beside_a_relative(values, 8);
  } else if (strcmp(which, "MOVED") == 0) {
    absent_beside_a_relative(values + 16, 0);
  } else if (strcmp(which, "BESIDE_ALLOC") == 0) {
    absent_beside_alloc(values, values);
  } else if (strcmp(which, "DECLARED") == 0) {
    overlap_with_a_declared_variable(table);
  } else if (strcmp(which, "PARTLY") == 0) {
    absent_in_update();
  } else if (strcmp(which, "OVERLAP") == 0) {
    overlap();
  } else if (strcmp(which, "ALIASES") == 0) {
    overlap_in_one_construct();
  } else if (strcmp(which, "NEGATIVE") == 0) {
    bad_sections(which, values, -3);
  } else if (strcmp(which, "NULL") == 0) {
    bad_sections(which, NULL, 3);
  } else if (strcmp(which, "HUGE") == 0) {
    bad_sections(which, values, 1L << 45);
  } else if (strcmp(which, "DEVICE") == 0) {
    bad_device(42);
  } else if (strcmp(which, "FORK") == 0) {
    offload_after_fork();
  } else if (strcmp(which, "EDGE") == 0) {
    update_over_an_edge();
  }
  printf("survived with %d\n", count_on_device(2));
  return 0;
}
