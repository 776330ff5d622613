// Checks for the host side of a lit test, in C or C++. A file holds the cases of one topic:
//
//   static void copies_back(void) { ...; EXPECT_EQ(value, 3); }
//   int main(int argc, char** argv) {
//     CASE(copies_back);
//     return finish();
//   }
//
// Arguments choose cases by name; with none, all run. Any host thread may check.
#pragma once

#include <omp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int expect_failures;
static int expect_checks;
static int expect_skipped;

// The harness's features, such as "simulator". Asked at run time, so that one binary serves all.
static inline bool has_feature(const char* word) {
  const char* all = getenv("LIT_FEATURES");
  size_t length = strlen(word);
  for (const char* at = all; at && (at = strstr(at, word)); at += length) {
    if ((at == all || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0')) {
      return true;
    }
  }
  return false;
}

// A count for real processors, and a smaller one for a simulator.
static inline long scaled(long real, long simulated) {
  return has_feature("simulator") ? simulated : real;
}

// Not inlined: a file has hundreds of checks, and compile time is the suite's main cost.
__attribute__((noinline, unused)) static bool expect_equal(int line, const char* what,
                                                           long long got, long long wanted) {
  __atomic_fetch_add(&expect_checks, 1, __ATOMIC_RELAXED);
  if (got != wanted && __atomic_fetch_add(&expect_failures, 1, __ATOMIC_RELAXED) < 40) {
    printf("line %d: %s is %lld, expected %lld\n", line, what, got, wanted);
    fflush(stdout);
  }
  return got == wanted;
}

__attribute__((noinline, unused)) static bool expect_near(int line, const char* what, double got,
                                                          double wanted, double tolerance) {
  bool near = got - wanted <= tolerance && wanted - got <= tolerance;
  if (!near) {
    printf("line %d: got %.17g, expected %.17g within %g\n", line, got, wanted, tolerance);
  }
  return expect_equal(line, what, near, true);
}

// Each gives whether it held. EXPECT_EQ is for integers and pointers, EXPECT_NEAR for reals.
#define EXPECT(condition) expect_equal(__LINE__, #condition, !!(condition), true)
#define EXPECT_EQ(got, wanted) expect_equal(__LINE__, #got, (long long)(got), (long long)(wanted))
#define EXPECT_NEAR(got, wanted, tolerance) expect_near(__LINE__, #got, got, wanted, tolerance)

// Checks an expression in `i` for each i in [0, count), as far as the first failure.
#define EXPECT_EACH(i, count, got, wanted)   \
  for (long i = 0; i < (long)(count); i++) { \
    if (!EXPECT_EQ(got, wanted)) {           \
      printf("  where " #i " is %ld\n", i);  \
      break;                                 \
    }                                        \
  }

// Leaves the current case when the condition holds.
#define SKIP_IF(condition, reason)     \
  if (condition) {                     \
    printf("  skipped: %s\n", reason); \
    expect_skipped++;                  \
    return;                            \
  }

#define SKIP_ON_STOCK(reason) SKIP_IF(has_feature("stock-library"), "stock " reason)
#define SKIP_ON_STOCK_CPU(reason) \
  SKIP_IF(has_feature("stock-library") && has_feature("host"), "stock's CPU device " reason)

__attribute__((noinline, unused)) static void run_case(int argc, char** argv, const char* name,
                                                       void (*body)(void)) {
  bool chosen = argc == 1;
  for (int i = 1; i < argc; i++) {
    chosen = chosen || strcmp(argv[i], name) == 0;
  }
  if (chosen) {
    // Printed first, so that a crash or a hang can be traced to its case.
    printf("case %s\n", name);
    fflush(stdout);
    body();
  }
}

#define CASE(function) run_case(argc, argv, #function, function)

// The exit status. A run that checked nothing, through a misspelt case name say, fails.
static inline int finish(void) {
  bool passed = expect_failures == 0 && expect_checks + expect_skipped > 0;
  printf("%s: %d of %d checks failed\n", passed ? "PASS" : "FAIL", expect_failures, expect_checks);
  fflush(stdout);
  return passed ? 0 : 1;
}
