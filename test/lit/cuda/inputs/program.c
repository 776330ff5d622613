// Needs a global, kernel attributes and a reduction buffer from its image, of whatever kind.
#include "expect.h"

int scale = 3;
#pragma omp declare target to(scale)

int main(void) {
  long sum = 0;
  scale = 2;
#pragma omp target update to(scale)
  scale = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 10000; i++) {
    sum += scale * i;
  }
  EXPECT_EQ(sum, 9999L * 10000);
  return finish();
}
