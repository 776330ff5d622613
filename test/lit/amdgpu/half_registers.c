// LLVM 22 would take half of each register here, on a chip that can name halves.
// REQUIRES: radeon, gantry-runtime
// RUN: %cc -O0 %s -o %t && %run %t

#include "expect.h"

enum { kCount = 4 };

static void swaps_all_eight_bytes(void) {
  unsigned long long values[kCount];
  for (int i = 0; i < kCount; i++) {
    values[i] = 0x0102030405060700 + i;
  }
#pragma omp target parallel for map(values)
  for (int i = 0; i < kCount; i++) {
    values[i] = __builtin_bswap64(values[i]);
  }
  EXPECT_EACH(i, kCount, values[i], 0x07060504030201 + ((long long)i << 56));
}

int main(int argc, char** argv) {
  CASE(swaps_all_eight_bytes);
  return finish();
}
