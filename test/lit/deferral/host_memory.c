// A kernel that can touch the host's memory is waited for, however it comes by the pointer. Between
// the regions the host makes no call, so the compiler has permitted each to be deferred.
// RUN: %cc %s -o %t -pthread
// RUN: env GANTRY_LOG=trace %run %t 2>&1 | grep -E '^case|^line|deferred|PASS|FAIL' \
// RUN:   | FileCheck %s --implicit-check-not=deferred
// CHECK: case after_device_memory
// CHECK: {{(.*deferred.*[[:space:]])*}}PASS

#include "device_memory.h"

enum { kRounds = 4 };

// After each region the host reads what it wrote, and writes what the next is to read.
#define EXPECT_TURNS(shared, ...)                   \
  {                                                 \
    int seen[kRounds];                              \
    *(shared) = 1;                                  \
    for (int round = 0; round < kRounds; round++) { \
      __VA_ARGS__;                                  \
      seen[round] = (*(shared))++;                  \
    }                                               \
    EXPECT_EACH(i, kRounds, seen[i], (4 << i) - 2); \
  }

static void double_it(int* address) {
#pragma omp target is_device_ptr(address)
  *address *= 2;
}

static void pinned(void) {
  int* value = llvm_omp_target_alloc_host(sizeof(int), DEVICE);
  EXPECT_TURNS(value, double_it(value));
  llvm_omp_target_free_host(value, DEVICE);
}

static void managed(void) {
  int* value = llvm_omp_target_alloc_shared(sizeof(int), DEVICE);
  EXPECT_TURNS(value, double_it(value));
  llvm_omp_target_free_shared(value, DEVICE);
}

static void locked(void) {
  SKIP_IF(has_feature("level_zero") || has_feature("wrapped"), "kernels cannot reach it");
  int* value = aligned_alloc(4096, 4096);
  int* on_device = llvm_omp_target_lock_mem(value, 4096, DEVICE);
  EXPECT_TURNS(value, double_it(on_device));
  llvm_omp_target_unlock_mem(value, DEVICE);
  free(value);
}

static int* host_value;

// The same region has just been deferred with an address on the device.
static void after_device_memory(void) {
  int* on_device = omp_target_alloc(sizeof(int), DEVICE);
  int* const addresses[] = {on_device, host_value, on_device};
  int seen = 0;
  *host_value = 1;
  for (int round = 0, end = 3 + (rand() < 0); round < end; round++) {
    double_it(addresses[round]);
    seen = round == 1 ? *host_value : seen;
  }
  EXPECT_EQ(seen, 2);
  omp_target_free(on_device, DEVICE);
}

static void associated(void) {
  int* value = host_value;
  int twin = 0;
  EXPECT_EQ(omp_target_associate_ptr(&twin, value, sizeof twin, 0, DEVICE), 0);
  EXPECT_TURNS(value, _Pragma("omp target map(present, alloc : twin)") twin *= 2);
  EXPECT_EQ(omp_target_disassociate_ptr(&twin, DEVICE), 0);
}

static void as_a_number(void) {
  int* value = host_value;
  const unsigned long number = ~(unsigned long)value;
  EXPECT_TURNS(value, _Pragma("omp target") * (int*)~number *= 2);
}

typedef struct Link {
  int* value;
  struct Link* next;
} Link;

static void in_a_new_copy(void) {
  int* value = host_value;
  Link link = {value};
  EXPECT_TURNS(value, _Pragma("omp target map(to : link)")* link.value *= 2);
  EXPECT_TURNS(value, _Pragma("omp target firstprivate(link)")* link.value *= 2);
}

// The host's own copy says something else by then.
static void in_present_data(void) {
  int* value = host_value;
  Link link = {value};
#pragma omp target data map(to : link)
  {
    link.value = NULL;
    EXPECT_TURNS(value, _Pragma("omp target")* link.value *= 2);
  }
}

static void behind_an_attached_pointer(void) {
  int* value = host_value;
  Link second = {value};
  Link first = {NULL, &second};
#pragma omp target data map(to : first, first.next[ : 1])
  EXPECT_TURNS(value, _Pragma("omp target")* first.next->value *= 2);
}

static void in_a_table(void) {
  int* value = host_value;
  int* table[2] = {NULL, value};
  int index = rand() >= 0;
#pragma omp target data map(to : table)
  EXPECT_TURNS(value, _Pragma("omp target") * table[index] *= 2);
}

#pragma omp begin declare target
int* kept_on_device;
#pragma omp end declare target

static void in_a_variable(void) {
  int* value = host_value;
#pragma omp target is_device_ptr(value)
  kept_on_device = value;
  EXPECT(value != NULL);
  EXPECT_TURNS(value, _Pragma("omp target")* kept_on_device *= 2);
}

// An upload from pinned memory reads it only when the device gets there.
static void as_the_source_of_an_update(void) {
  int* value = host_value;
  int sum = 0;
#pragma omp target data map(alloc : value[ : 1]) map(sum)
  for (int round = 1; round <= kRounds; round++) {
    *value = round;
#pragma omp target update to(value[ : 1])
    *value = -1000;
#pragma omp target map(always, tofrom : sum)
    sum += *value;
  }
  EXPECT_EQ(sum, 10);
}

int main(int argc, char** argv) {
  host_value = llvm_omp_target_alloc_host(sizeof(int), DEVICE);
  CASE(pinned);
  CASE(managed);
  CASE(locked);
  CASE(associated);
  CASE(as_a_number);
  CASE(in_a_new_copy);
  CASE(in_present_data);
  CASE(behind_an_attached_pointer);
  CASE(in_a_table);
  CASE(in_a_variable);
  CASE(as_the_source_of_an_update);
  CASE(after_device_memory);
  llvm_omp_target_free_host(host_value, DEVICE);
  return finish();
}
