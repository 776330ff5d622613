// printf, assert and the error directive.
//
// RUN: %cc %s -o %t
// RUN: %run %t formats | FileCheck %s --match-full-lines --strict-whitespace
// RUN: %run %t megabytes_from_many_threads
// RUN: env GANTRY_PRINTF_BUFFER_SIZE=1K %run %t many_threads_wait_for_room one_thread_keeps_its_order \
// RUN:   strings_longer_than_the_buffer regions_print_at_once the_caller_holds_the_lock_of_stdout \
// RUN:   another_thread_holds_the_lock_of_stdout
// RUN: not --crash %run %t failed_assertion 2>&1 | FileCheck %s --check-prefix=ASSERT
// RUN: env GANTRY_PRINTF_BUFFER_SIZE=1K not --crash %run %t failed_assertion 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ASSERT
// RUN: not --crash %run %t error_directive 2>&1 | FileCheck %s --check-prefix=ERROR

#include <assert.h>
#include <pthread.h>

#include "captured_output.h"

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

static void print_lines(int first, int count) {
  int printed = 0;
#pragma omp target teams distribute parallel for reduction(+ : printed)
  for (int i = first; i < first + count; i++) {
    printed += printf("line %07d\n", i);
  }
  EXPECT_EQ(printed, count);
}

static void print_and_expect_lines(int count) {
  begin_capture();
  print_lines(0, count);
  expect_lines(count);
}

static void megabytes_from_many_threads(void) {
  print_and_expect_lines(scaled(2000000, 40000));
}

static void many_threads_wait_for_room(void) {
  print_and_expect_lines(scaled(20000, 1500));
}

static void one_thread_keeps_its_order(void) {
  enum { kLines = 200 };
  begin_capture();
#pragma omp target
  for (int i = 0; i < kLines; i++) {
    printf("line %07d\n", i);
  }
  char* text = end_capture();
  if (EXPECT_EQ(strlen(text), kLines * kLineBytes)) {
    EXPECT_EACH(i, kLines, atoi(text + i * kLineBytes + 5), i);
  }
  free(text);
}

// Neighbouring lanes print the ends of one string, of lengths that lie on both sides of the
// buffer's. No other text may get inside a line.
static void strings_longer_than_the_buffer(void) {
  enum { kLetters = 70000, kThreads = 70 };
  static char letters[kLetters + 1];
  int lengths[kThreads];
  for (int i = 0; i < kLetters; i++) {
    letters[i] = 'a' + i % 23;
  }
  for (int i = 0; i < kThreads; i++) {
    lengths[i] = i == 5 ? kLetters : (i % 2 == 0 ? 400 + i * 3 : i * 40);
  }
  begin_capture();
#pragma omp target parallel for map(to : letters, lengths)
  for (int i = 0; i < kThreads; i++) {
    printf("%02d %.*s %d\n", i, kLetters, letters + kLetters - lengths[i], lengths[i]);
  }
  char* text = end_capture();
  int lines = 0;
  for (char* line = strtok(text, "\n"); line != NULL; line = strtok(NULL, "\n"), lines++) {
    const int length = lengths[atoi(line) % kThreads];
    if (EXPECT_EQ(strncmp(line + 3, letters + kLetters - length, length), 0)) {
      EXPECT_EQ(atoi(line + 3 + length), length);
    }
  }
  EXPECT_EQ(lines, kThreads);
  free(text);
}

static void regions_print_at_once(void) {
  enum { kRegions = 4, kLines = 200 };
  begin_capture();
#pragma omp parallel for num_threads(kRegions)
  for (int region = 0; region < kRegions; region++) {
    print_lines(region * kLines, kLines);
  }
  expect_lines(kRegions * kLines);
}

static void the_caller_holds_the_lock_of_stdout(void) {
  flockfile(stdout);
  print_and_expect_lines(300);
  funlockfile(stdout);
}

static void* print_300_lines(void* unused) {
  print_lines(0, 300);
  return NULL;
}

// The text has to wait for the lock, but the region must not.
static void another_thread_holds_the_lock_of_stdout(void) {
  begin_capture();
  flockfile(stdout);
  pthread_t thread;
  pthread_create(&thread, NULL, print_300_lines, NULL);
  pthread_join(thread, NULL);
  const long while_locked = captured_bytes();
  funlockfile(stdout);
  while (captured_bytes() < 300 * kLineBytes) {
    usleep(1000);
  }
  expect_lines(300);
  EXPECT_EQ(while_locked, 0);
}

static void failed_assertion(void) {
#pragma omp target teams num_teams(1) thread_limit(100)
#pragma omp parallel
  {
#pragma omp single
    for (int i = 1; i <= 100; i++) {
      printf("said before the failure: %d\n", i);
    }
    int limit = 70;
    // ASSERT-COUNT-100: said before the failure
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
  CASE(megabytes_from_many_threads);
  CASE(many_threads_wait_for_room);
  CASE(one_thread_keeps_its_order);
  CASE(strings_longer_than_the_buffer);
  CASE(regions_print_at_once);
  CASE(the_caller_holds_the_lock_of_stdout);
  CASE(another_thread_holds_the_lock_of_stdout);
  CASE(failed_assertion);
  CASE(error_directive);
  return finish();
}
