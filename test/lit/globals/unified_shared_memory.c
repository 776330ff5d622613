// Under `requires unified_shared_memory` kernels use the host's own storage. A GPU that cannot
// reach it must refuse by name.
// RUN: %cc %s -o %t
// RUN: %if gpu %{ (%run %t 2>&1 || true) | FileCheck %s %} %else %{ %run %t %}
// RUN: %if amdgpu && simulator && !radeon %{ env HSA_XNACK=1 %run %t %}
// CHECK: {{^PASS|error.*unified_shared_memory}}
//
// NO-KERNEL: where the device refuses. Elsewhere a case checks that it runs on a device.
// Stock does not refuse.
// UNSUPPORTED: stock-library && gpu

#include "device_memory.h"

#pragma omp requires unified_shared_memory, unified_address, dynamic_allocators

enum { N = 8 };

int declared = 1;
#pragma omp declare target to(declared)
int linked = 2;
#pragma omp declare target link(linked)

struct Node {
  int value;
  struct Node* next;
};

static void unmapped_storage_is_reachable(void) {
  struct Node* tail = malloc(sizeof *tail);
  struct Node head = {1, tail};
  *tail = (struct Node){20, NULL};
  struct Node* list = &head;
#pragma omp target
  list->next->value += omp_is_initial_device() ? 0 : list->value;
  EXPECT_EQ(tail->value, 21);
  free(tail);
}

static void maps_make_no_copy(void) {
  int a[N] = {0};
  int* seen = NULL;
#pragma omp target data map(to : a)
  {
    a[0] = 5;
#pragma omp target map(from : seen)
    {
      a[1] = a[0];
      seen = a;
    }
    EXPECT_EQ(a[1], 5);
  }
  EXPECT_EQ(seen, a);
}

static void close_makes_a_copy(void) {
  int x = 1;
#pragma omp target data map(close, tofrom : x)
  {
#pragma omp target map(tofrom : x)
    x += 1;
    EXPECT_EQ(x, 1);
  }
  EXPECT_EQ(x, 2);
}

static void add_in_a_close_part(int* a) {
#pragma omp target map(close, alloc : a[2 : 2])
  a[2] += 5;
}

static void close_makes_no_second_copy_of_what_is_mapped(void) {
  SKIP_ON_STOCK("makes one");
  int a[N] = {0};
#pragma omp target data map(tofrom : a)
  {
#pragma omp target data map(to : a[0 : 4])
    add_in_a_close_part(a);
    add_in_a_close_part(a);
  }
#pragma omp target enter data map(to : a[3 : 2])
  add_in_a_close_part(a);
#pragma omp target exit data map(release : a[3 : 2])
  EXPECT_EQ(a[2], 15);
  // With nothing mapped, it gets a copy again, which `alloc` does not bring back.
  add_in_a_close_part(a);
  EXPECT_EQ(a[2], 15);
}

static void declared_variables_are_the_hosts(void) {
  declared = 10;
  linked = 200;
#pragma omp target
  declared += linked++;
  EXPECT_EQ(declared, 210);
  EXPECT_EQ(linked, 201);
}

static void the_host_reaches_what_omp_target_alloc_gives(void) {
  int* block = omp_target_alloc(2 * sizeof(int), DEVICE);
  int sent = 30;
  block[0] = 4;
  upload(&block[1], &sent, sizeof sent);
#pragma omp target is_device_ptr(block)
  block[0] += block[1];
  EXPECT_EQ(block[0], 34);
  omp_target_free(block, DEVICE);
}

int main(int argc, char** argv) {
  CASE(unmapped_storage_is_reachable);
  CASE(maps_make_no_copy);
  CASE(close_makes_a_copy);
  CASE(close_makes_no_second_copy_of_what_is_mapped);
  CASE(declared_variables_are_the_hosts);
  CASE(the_host_reaches_what_omp_target_alloc_gives);
  return finish();
}
