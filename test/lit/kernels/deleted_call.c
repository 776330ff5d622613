// A call into another file is made, though it only fills a local. Keep this the only kernel.
//
// RUN: %cc %s %S/inputs/set_to_seven.c -o %t && %run %t

#include "expect.h"

void set_to_seven(long* value);

static void call_writes_a_shared_local(void) {
  long sum = 0;
#pragma omp target map(sum)
  {
    long local;
    set_to_seven(&local);
#pragma omp parallel num_threads(2)
#pragma omp atomic
    sum += local;
  }
  EXPECT_EQ(sum, 14);
}

int main(int argc, char** argv) {
  CASE(call_writes_a_shared_local);
  return finish();
}
