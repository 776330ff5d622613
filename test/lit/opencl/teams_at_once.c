// Teams that run at once each have their own work-group variables.
// RUN: %cc %s -o %t && %run %t

#include "expect.h"

int main(void) {
  enum { kCount = 100000 };
  for (int round = 0; round < 20; round++) {
    long sum = 0;
#pragma omp target teams distribute parallel for num_teams(16) thread_limit(128) reduction(+ : sum)
    for (int i = 0; i < kCount; i++) {
      sum += i;
    }
    EXPECT_EQ(sum, (long)kCount * (kCount - 1) / 2);
  }
  return finish();
}
