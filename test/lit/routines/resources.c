// What the runtime keeps for speed is bounded, starts on first need, and can be given back.
// UNSUPPORTED: stock-library
// Stock has no copy threads, and no way to release its cache.
// RUN: %cc -D_GNU_SOURCE %s -o %t
// RUN: env GANTRY_LOG=trace %run %t pausing_releases_the_cache 2>&1 | FileCheck %s
// RUN: %if (host && wrap-staging) || cuda %{ %run %t copy_threads_are_few_and_idle %}
// RUN: %if (host && wrap-staging) || cuda %{ env GANTRY_COPY_THREADS=1 %run %t copy_threads_are_few_and_idle %}
// RUN: %if (host && wrap-staging) || cuda %{ %run %t one_core_needs_no_copy_thread %}

#include <glob.h>
#include <sched.h>
#include <unistd.h>

#include "expect.h"

enum { kLarge = 8 << 20 };

static void pausing_releases_the_cache(void) {
  int kept = 5;
#pragma omp target enter data map(to : kept)
  // CHECK: : alloc {{[0-9]+}} at {{.*}}
  // CHECK: allocating
  // CHECK-NEXT: : alloc {{[0-9]+}} at [[BLOCK:0x[0-9a-f]+]]
  // CHECK-NEXT: pausing
  // CHECK: : free [[BLOCK]]
  // CHECK: paused
  fputs("allocating\n", stderr);
  omp_target_free(omp_target_alloc(512 << 10, 0), 0);
  fputs("pausing\n", stderr);
  EXPECT_EQ(omp_pause_resource(omp_pause_soft, 0), 0);
  fputs("paused\n", stderr);
  int seen = 0;
#pragma omp target map(present, alloc : kept) map(from : seen)
  seen = kept;
  EXPECT_EQ(seen, 5);
}

// `state` is a letter of /proc's, or 0 for any.
static int count_copy_threads(char state) {
  glob_t found;
  int count = 0;
  glob("/proc/self/task/*/stat", 0, NULL, &found);
  for (size_t i = 0; i < found.gl_pathc; i++) {
    char name[32] = "", letter = 0;
    FILE* file = fopen(found.gl_pathv[i], "r");
    if (file != NULL) {
      fscanf(file, "%*d (%31[^)]) %c", name, &letter);
      fclose(file);
    }
    count += strcmp(name, "gantry-copy") == 0 && (state == 0 || letter == state);
  }
  globfree(&found);
  return count;
}

static void round_trip(size_t bytes) {
  char* data = calloc(bytes, 1);
#pragma omp target map(data[0 : bytes])
  data[bytes - 1] += 1;
  EXPECT_EQ(data[bytes - 1], 1);
  free(data);
}

static void copy_threads_are_few_and_idle(void) {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  const char* setting = getenv("GANTRY_COPY_THREADS");
  const int most = setting != NULL ? atoi(setting) : 8;
  const int helpers = (CPU_COUNT(&allowed) < most ? CPU_COUNT(&allowed) : most) - 1;
  round_trip(4096);
  EXPECT_EQ(count_copy_threads(0), 0);
  round_trip(kLarge);
  for (int tries = 0; tries < 2000 && count_copy_threads('S') != helpers; tries++) {
    usleep(10000);
  }
  EXPECT_EQ(count_copy_threads('S'), helpers);
  EXPECT_EQ(count_copy_threads(0), helpers);
}

static void one_core_needs_no_copy_thread(void) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
  round_trip(kLarge);
  usleep(50000);
  EXPECT_EQ(count_copy_threads(0), 0);
}

int main(int argc, char** argv) {
  CASE(pausing_releases_the_cache);
  CASE(copy_threads_are_few_and_idle);
  CASE(one_core_needs_no_copy_thread);
  return finish();
}
