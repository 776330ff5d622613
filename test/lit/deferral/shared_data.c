// Deferred regions keep their references, so a mapping that threads share comes back whole.
// REQUIRES: gpu
// RUN: %cc %s -o %t -pthread && %run %t

#include <pthread.h>

#include "device_memory.h"

enum { kRegions = 3 };
static volatile int regions = kRegions;  // so that the last is deferred like the others
static int count;

// Another thread drops its reference while the first region runs, which leaves the last one with
// regions that have returned. Which of them copies is their own affair, but nothing may be lost.
static void* drop_reference(void* unused) {
  for (const double start = omp_get_wtime(); omp_get_wtime() < start + 0.05;) {
  }
#pragma omp target exit data map(from : count)
  return NULL;
}

static void count_slowly(double seconds) {
  for (int i = 0, end = regions; i < end; i++) {
#pragma omp target map(tofrom : count)
    {
      for (const double start = omp_get_wtime(); omp_get_wtime() < start + seconds;) {
      }
      count++;
    }
  }
}

static void left_with_the_last_reference(void) {
  count_slowly(0);
#pragma omp target enter data map(to : count)
  pthread_t other;
  pthread_create(&other, NULL, drop_reference, NULL);
  count_slowly(0.1);
  pthread_join(other, NULL);
  EXPECT(!present(&count));
  EXPECT_EQ(count, 2 * kRegions);
}

// Each region has a copy of its own time, though the threads all map the same variable.
static void the_same_small_copy(void) {
  enum { kThreads = 3, kRounds = 40 };
  static const int table[4] = {1, 2, 3, 4};
#pragma omp parallel num_threads(kThreads)
  {
    int sum = 0;
#pragma omp target data map(sum)
    for (int round = 0; round < kRounds; round++) {
#pragma omp target map(to : table) map(present, alloc : sum)
      sum += table[round % 4];
    }
    EXPECT_EQ(sum, kRounds / 4 * 10);
  }
  EXPECT(!present(table));
}

// A region on another device has another stream, so the first device's work ends before it.
static void on_two_devices(void) {
  SKIP_IF(omp_get_num_devices() < 2, "there is one device");
  int values[2] = {0, 0};
#pragma omp target enter data map(to : values) device(0)
#pragma omp target enter data map(to : values) device(1)
  for (int round = 0; round < 12; round++) {
    const int device = round / 3 % 2;
#pragma omp target device(device)
    values[device] += round;
  }
#pragma omp target exit data map(from : values) device(0)
  EXPECT_EQ(values[0], 0 + 1 + 2 + 6 + 7 + 8);
#pragma omp target exit data map(from : values) device(1)
  EXPECT_EQ(values[1], 3 + 4 + 5 + 9 + 10 + 11);
}

int main(int argc, char** argv) {
  CASE(left_with_the_last_reference);
  CASE(the_same_small_copy);
  CASE(on_two_devices);
  return finish();
}
