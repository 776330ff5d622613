// A region that found its data present last time takes a short way through the rules. It must
// notice whatever has changed since, or changes while it runs.
// RUN: %cc %s -o %t && %run %t
// Only the CPU's kernels can wait for a host thread through an ordinary variable.
// RUN: %if host && !wrapped && gantry-library %{ %run %t the_last_reference_copies_back %}

#include "expect.h"

enum { kLength = 4, kRepeats = 3 };

static void add_one(int* data) {
#pragma omp target map(tofrom : data[0 : kLength]) map(to : data[1 : 2])
  data[0] += 1;
}

static void data_may_come_and_go(void) {
  int first[kLength] = {0}, second[kLength] = {0};
#pragma omp target enter data map(to : first, second)
  for (int i = 0; i < kRepeats; i++) {
    add_one(first);
    add_one(second);
  }
  EXPECT(first[0] == 0 && second[0] == 0);
#pragma omp target exit data map(from : first)
  EXPECT_EQ(first[0], kRepeats);
  add_one(first);
  EXPECT_EQ(first[0], kRepeats + 1);
  add_one(second);
#pragma omp target exit data map(from : second)
  EXPECT_EQ(second[0], kRepeats + 1);
  EXPECT(!omp_target_is_present(first, 0) && !omp_target_is_present(second, 0));
}

enum Step { kIdle, kRunning, kReleased };

static void add_one_when_released(int* data, _Atomic int* step) {
#pragma omp target map(tofrom : data[0 : kLength]) is_device_ptr(step)
  {
    *step += kRunning;
    // Clang 19 has no stronger load for NVIDIA.
    while (__c11_atomic_load(step, __ATOMIC_RELAXED) < kReleased) {
    }
    data[0] += 1;
  }
}

static void the_last_reference_copies_back(void) {
  int data[kLength] = {0};
  _Atomic int step = kIdle;
#pragma omp target enter data map(to : data)
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
    _Atomic int already = kReleased;
    add_one_when_released(data, &already);
    add_one_when_released(data, &step);
  } else {
    while (step != kRunning) {
    }
#pragma omp target exit data map(release : data)
    EXPECT(omp_target_is_present(data, 0));
    step = kReleased;
  }
  EXPECT_EQ(data[0], 2);
  EXPECT(!omp_target_is_present(data, 0));
}

int main(int argc, char** argv) {
  CASE(data_may_come_and_go);
  if (argc > 1) {
    CASE(the_last_reference_copies_back);
  }
  return finish();
}
