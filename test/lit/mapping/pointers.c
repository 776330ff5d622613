// How a pointer reaches a kernel, and how the host learns a device address.
// RUN: %cc %s -o %t && %run %t
// RUN: %if cuda || (host && wrap-staging) %{ env GANTRY_IN_PLACE=always %run %t %}

#include <stdint.h>

#include "device_memory.h"

enum { N = 8 };

static int* global_pointer;

static uintptr_t as_a_kernel_sees(int* p) {
  uintptr_t seen = 1;
#pragma omp target map(from : seen)
  seen = (uintptr_t)p;
  return seen;
}

static void a_pointer_into_mapped_storage_is_translated(void) {
  int a[N];
#pragma omp target data map(alloc : a)
  {
    EXPECT(device_address(a) != a);
    EXPECT_EQ(as_a_kernel_sees(a), device_address(a));
    EXPECT_EQ(as_a_kernel_sees(a + N - 1), (int*)device_address(a) + N - 1);
  }
}

static void other_pointers_keep_their_value(void) {
  int a[N];
  EXPECT_EQ(as_a_kernel_sees(a), a);
  EXPECT_EQ(as_a_kernel_sees(NULL), NULL);
}

static void the_base_of_a_section_may_lie_outside_it(void) {
  int a[N] = {0};
  int* p = a;
#pragma omp target map(tofrom : p[5 : 2])
  p[6] = 66;
  EXPECT_EQ(a[6], 66);
  EXPECT_EQ(p, a);
}

static void a_pointer_finds_what_the_same_construct_maps(void) {
  int a[N] = {0};
  int* p = &a[2];
#pragma omp target map(tofrom : a)
  {
    p[1] = 31;
    a[4] = a[3] + 1;
  }
  EXPECT_EQ(a[3], 31);
  EXPECT_EQ(a[4], 32);
}

static void an_empty_section_translates_its_pointer(void) {
  int a[N] = {0};
  int* p = a;
#pragma omp target data map(tofrom : a)
#pragma omp target map(tofrom : p[0 : 0])
  p[7] = 77;
  EXPECT_EQ(a[7], 77);
  EXPECT(!present(a));
}

static void a_global_pointer_reaches_its_section(void) {
  int a[N] = {0};
  global_pointer = a;
#pragma omp target map(tofrom : global_pointer[1 : 4])
  global_pointer[2] = 22;
  EXPECT_EQ(a[2], 22);
  EXPECT_EQ(global_pointer, a);
  EXPECT(!present(&a[2]));
}

static void a_table_of_rows_is_attached_row_by_row(void) {
  int top[N] = {1}, bottom[N] = {2};
  int* rows[] = {top, bottom};
  int** table = rows;
#pragma omp target data map(tofrom : table[0 : 2])
#pragma omp target data map(tofrom : table[0][0 : N])
#pragma omp target data map(tofrom : table[1][0 : N])
#pragma omp target
  table[1][5] = table[0][0] + table[1][0];
  EXPECT_EQ(bottom[5], 3);
  EXPECT(rows[0] == top && rows[1] == bottom);
}

static void use_device_ptr_feeds_is_device_ptr(void) {
  int a[N] = {0};
  int* p = a;
#pragma omp target data map(tofrom : p[0 : N]) use_device_ptr(p)
  {
    EXPECT_EQ(p, device_address(a));
#pragma omp target is_device_ptr(p)
    p[2] = 20;
  }
  EXPECT_EQ(p, a);
  EXPECT_EQ(a[2], 20);
}

static void use_device_ptr_alone_changes_no_mapping(void) {
  int a[N] = {0};
  int* p = &a[3];
#pragma omp target enter data map(to : a)
#pragma omp target data use_device_ptr(p)
  EXPECT_EQ(p, (int*)device_address(a) + 3);
  EXPECT(present(a));
#pragma omp target exit data map(release : a)
  EXPECT(!present(a));
}

static void use_device_ptr_keeps_an_unmapped_pointer(void) {
  SKIP_ON_STOCK("makes it null");
  int a[N];
  int* p = a;
#pragma omp target data use_device_ptr(p)
  EXPECT_EQ(p, a);
}

static void use_device_ptr_of_an_offset_section(void) {
  int a[N] = {0};
  int* p = a;
#pragma omp target data map(tofrom : p[4 : 4]) use_device_ptr(p)
  EXPECT_EQ(p + 4, device_address(&a[4]));
}

static void use_device_addr_feeds_has_device_addr(void) {
  int a[N] = {0};
  int scalar = 5;
  int *host_a = a, *host_scalar = &scalar;
#pragma omp target data map(tofrom : a, scalar)
#pragma omp target data use_device_addr(a, scalar)
  {
    EXPECT_EQ(&a[0], device_address(host_a));
    EXPECT_EQ(&scalar, device_address(host_scalar));
#pragma omp target has_device_addr(a, scalar)
    a[1] = ++scalar;
  }
  EXPECT_EQ(a[1], 6);
  EXPECT_EQ(scalar, 6);
}

static void is_device_ptr_passes_allocated_memory(void) {
  int* on_device = omp_target_alloc(N * sizeof(int), DEVICE);
#pragma omp target is_device_ptr(on_device)
  for (int i = 0; i < N; i++) {
    on_device[i] = i * i;
  }
  int squares[N] = {0};
  download(squares, on_device, sizeof squares);
  EXPECT_EACH(i, N, squares[i], i * i);
  EXPECT_EQ(as_a_kernel_sees(on_device), on_device);
  omp_target_free(on_device, DEVICE);
}

int main(int argc, char** argv) {
  CASE(a_pointer_into_mapped_storage_is_translated);
  CASE(other_pointers_keep_their_value);
  CASE(the_base_of_a_section_may_lie_outside_it);
  CASE(a_pointer_finds_what_the_same_construct_maps);
  CASE(an_empty_section_translates_its_pointer);
  CASE(a_global_pointer_reaches_its_section);
  CASE(a_table_of_rows_is_attached_row_by_row);
  CASE(use_device_ptr_feeds_is_device_ptr);
  CASE(use_device_ptr_alone_changes_no_mapping);
  CASE(use_device_ptr_keeps_an_unmapped_pointer);
  CASE(use_device_ptr_of_an_offset_section);
  CASE(use_device_addr_feeds_has_device_addr);
  CASE(is_device_ptr_passes_allocated_memory);
  return finish();
}
