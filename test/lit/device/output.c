// printf, assert and the error directive.
//
// RUN: %cc %s -o %t
// RUN: %run %t formats | FileCheck %s --match-full-lines --strict-whitespace
// RUN: %run %t many_threads | grep '^thread' | sort -u | wc -l | FileCheck %s --check-prefix=MANY
// RUN: env GANTRY_PRINTF_BUFFER_SIZE=1K %run %t overflow > %t.out 2> %t.err
// RUN: cat %t.out %t.err | FileCheck %s --check-prefix=OVERFLOW
// RUN: not --crash %run %t failed_assertion 2>&1 | FileCheck %s --check-prefix=ASSERT
// RUN: not --crash %run %t error_directive 2>&1 | FileCheck %s --check-prefix=ERROR

#include <assert.h>

#include "expect.h"

static void formats(void) {
  char word[] = {'m', 'a', 'p', 'p', 'e', 'd'};
  int taken = 0;
  printf("before\n");
#pragma omp target map(taken)
  {
    printf("plain 100%%\n");
    taken = printf("%d %u %ld %llx %hhd %c|\n", -1, 7U, -(1L << 40), 0xabcdef012345ULL, 300, 'z');
    printf("%c %5.2f %d %e %g|\n", 'a', 3.14159, 2, 1e10, 0.5F);
    printf("[%s] [%-8.6s] [%*d] [%.*s] %p|\n", "literal", word, -4, 7, 3, word, (void*)0x10);
    puts("from puts");
    putchar('!');
    putchar('\n');
#if __clang_major__ >= 22
    fprintf(stdout, "%s %d\n", "out", 1);
    fprintf(stderr, "elsewhere\n");
#else
    printf("%s %d\n", "out", 1);
#endif
  }
  printf("after\n");
  EXPECT_EQ(taken, 6);
}
//      CHECK:before
// CHECK-NEXT:plain 100%
// CHECK-NEXT:-1 7 -1099511627776 abcdef012345 44 z|
// CHECK-NEXT:a  3.14 2 1.000000e+10 0.5|
// CHECK-NEXT:[literal] [mapped  ] [7   ] [map] 0x10|
// CHECK-NEXT:from puts
// CHECK-NEXT:!
// CHECK-NEXT:out 1
// CHECK-NEXT:after

static void many_threads(void) {
  int printed = 0;
#pragma omp target teams distribute parallel for reduction(+ : printed)
  for (int i = 0; i < 300; i++) {
    printed += printf("thread %d\n", i);
  }
  EXPECT_EQ(printed, 300);
}
// MANY: 300

// A record is 4 words here, so 32 fit. The buffer is then empty for the next kernel.
static void overflow(void) {
  for (int round = 0; round < 2; round++) {
    int lost = 0;
#pragma omp target map(lost)
    for (int i = 0; i < 40 + round; i++) {
      lost += printf("n %d\n", round * 100 + i) < 0;
    }
    EXPECT_EQ(lost, 8 + round);
  }
}
// OVERFLOW: n 31
// OVERFLOW-NEXT: n 100
// OVERFLOW: n 131
// OVERFLOW: 8 calls of printf were lost because the buffer was full; raise GANTRY_PRINTF_BUFFER_SIZE
// OVERFLOW: 9 calls of printf were lost

static void failed_assertion(void) {
#pragma omp target teams num_teams(1) thread_limit(100)
#pragma omp parallel
  {
#pragma omp single
    printf("said before the failure\n");
    int limit = 70;
    // ASSERT: said before the failure
    // ASSERT: output.c:[[@LINE+1]]: {{.*}}assertion `omp_get_thread_num() < limit` failed
    assert(omp_get_thread_num() < limit);
  }
  // ASSERT-NOT: assertion `
  // ASSERT-NOT: went on
  printf("went on\n");
}

static void error_directive(void) {
#pragma omp target
  {
#pragma omp error at(execution) severity(warning) message("only 100%s")
#pragma omp error at(execution) message("no further")
  }
}
// ERROR: warning: only 100%s
// ERROR: no further (device 0, team 0

int main(int argc, char** argv) {
  CASE(formats);
  CASE(many_threads);
  CASE(overflow);
  CASE(failed_assertion);
  CASE(error_directive);
  return finish();
}
