// nowait constructs in a program whose threads start and end.
// RUN: %cc -pthread %s -o %t
// RUN: %run %t threads_start_chains_from_cold
// RUN: %run %t
//
// libomp's helper threads crash here.
// UNSUPPORTED: stock-library

#include <dirent.h>
#include <pthread.h>

#include "expect.h"

enum { kThreads = 8, kLinks = 10 };

static void* add_one(void* count) {
  int* value = count;
#pragma omp target map(value[0 : 1])
  *value += !omp_is_initial_device();
  return NULL;
}

static void* start_chain(void* count) {
  int* value = count;
  for (int link = 0; link < kLinks; link++) {
#pragma omp target nowait depend(inout : value[0]) map(value[0 : 1])
    *value += !omp_is_initial_device();
  }
  return NULL;
}

static void* run_chain(void* count) {
  start_chain(count);
#pragma omp taskwait
  return NULL;
}

static void expect_each_to_count(void* (*body)(void*)) {
  pthread_t threads[kThreads];
  int counts[kThreads] = {0};
  for (int i = 0; i < kThreads; i++) {
    pthread_create(&threads[i], NULL, body, &counts[i]);
  }
  for (int i = 0; i < kThreads; i++) {
    pthread_join(threads[i], NULL);
    EXPECT_EQ(counts[i], kLinks);
  }
}

static void threads_start_chains_from_cold(void) {
  expect_each_to_count(run_chain);
}

static void a_thread_ends_after_its_constructs(void) {
  expect_each_to_count(start_chain);
}

static void nowait_goes_on_after_a_thread_has_ended(void) {
  int deferred = 0, served = 0;
  for (int round = 0; round < 20; round++) {
    run_chain(&deferred);
    pthread_t thread;
    pthread_create(&thread, NULL, add_one, &served);
    pthread_join(thread, NULL);
  }
  EXPECT(deferred == 20 * kLinks && served == 20);
}

static void nowait_goes_on_after_a_hard_pause(void) {
  int count = 0;
  run_chain(&count);
  EXPECT_EQ(omp_pause_resource_all(omp_pause_hard), 0);
  run_chain(&count);
  EXPECT_EQ(count, 2 * kLinks);
}

static void libomp_has_started_no_helpers(void) {
  int count = 0;
  run_chain(&count);
  int ours = 0, others = 0;
  DIR* threads = opendir("/proc/self/task");
  for (const struct dirent* each; (each = readdir(threads));) {
    char path[300], name[32] = "";
    snprintf(path, sizeof path, "/proc/self/task/%s/comm", each->d_name);
    FILE* file = fopen(path, "r");
    if (file != NULL && fgets(name, sizeof name, file)) {
      ++*(strncmp(name, "gantry-", strlen("gantry-")) == 0 ? &ours : &others);
    }
    if (file != NULL) {
      fclose(file);
    }
  }
  closedir(threads);
  // There would be eight helpers.
  EXPECT(ours > 0 && (has_feature("gpu") || others < 8));
}

int main(int argc, char** argv) {
  CASE(threads_start_chains_from_cold);
  CASE(a_thread_ends_after_its_constructs);
  CASE(nowait_goes_on_after_a_thread_has_ended);
  CASE(nowait_goes_on_after_a_hard_pause);
  CASE(libomp_has_started_no_helpers);
  return finish();
}
