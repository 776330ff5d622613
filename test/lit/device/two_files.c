// A kernel that the optimiser can convert only at link time, when it sees the other file.
//
// RUN: %cc %s %S/inputs/other_file.c -o %t && %run %t

#include "expect.h"

long plus_seven(long value);

static void serial_code_calls_the_other_file(void) {
  long sum = 0;
#pragma omp target map(sum)
  {
    long local = plus_seven(sum);
    sum = 1;
#pragma omp parallel num_threads(2)
#pragma omp atomic
    sum += local;
  }
  EXPECT_EQ(sum, 15);
}

int main(int argc, char** argv) {
  CASE(serial_code_calls_the_other_file);
  return finish();
}
