// Under `requires unified_shared_memory` kernels use the host's own storage. A GPU that cannot
// reach it must refuse by name.
// RUN: %cc %s -o %t
// RUN: %if gpu %{ (%run %t 2>&1 || true) | FileCheck %s %} %else %{ %run %t %}
// RUN: %if amdgpu && simulator %{ env HSA_XNACK=1 %run %t %}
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
  CASE(declared_variables_are_the_hosts);
  CASE(the_host_reaches_what_omp_target_alloc_gives);
  return finish();
}
