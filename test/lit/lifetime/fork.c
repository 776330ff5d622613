// The child of a fork is unharmed if it does not offload. If it does, it works or is told why not.
// The parent carries on either way.
// RUN: %cc %s -o %t
// RUN: %run %t before_any_device_is_open
// RUN: %run %t after_a_device_is_open after_nowait_regions while_other_threads_offload
// RUN: %run %t while_other_threads_start
//
// Stock hangs. In the child of a parent with several threads, ThreadSanitizer forbids new ones,
// and LeakSanitizer takes what the others held for leaks.
// UNSUPPORTED: stock-library, sanitizer

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "expect.h"

enum { kLarge = 2 << 20 };
typedef enum { kWorked, kRefused, kHarmed } Fate;

static bool round_trip(int device, size_t bytes) {
  char* data = calloc(bytes, 1);
#pragma omp target map(data[0 : bytes]) device(device)
  data[bytes - 1] += 1;
  const bool right = data[bytes - 1] == 1;
  free(data);
  return right;
}

static bool uses_only_the_host(void) {
  int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
  threads += 1;
  void* block = omp_target_alloc(64, omp_get_initial_device());
  omp_target_free(block, omp_get_initial_device());
  return threads == 2 && block != NULL;
}

static bool does_nothing(void) {
  return true;
}

static bool runs_a_region(void) {
  return round_trip(0, kLarge);
}

static bool uses_the_last_device(void) {
  return round_trip(omp_get_num_devices() - 1, kLarge);
}

static bool runs_a_nowait_region(void) {
  int value = 1;
#pragma omp target nowait map(value)
  value += 1;
#pragma omp taskwait
  return value == 2;
}

static bool allocates(void) {
  void* block = omp_target_alloc(64, 0);
  omp_target_free(block, 0);
  return block != NULL;
}

// The child leaves by exit(), so all its handlers and destructors run.
static Fate fate_of_a_child_that(bool (*acts)(void)) {
  int ends[2];
  pipe(ends);
  fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    dup2(ends[1], STDERR_FILENO);
    exit(acts() ? 0 : 1);
  }
  close(ends[1]);
  char said[2048] = "";
  FILE* stream = fdopen(ends[0], "r");
  fread(said, 1, sizeof said - 1, stream);
  fclose(stream);
  int status = 0;
  waitpid(child, &status, 0);

  if (status == 0 && said[0] == '\0') {
    return kWorked;
  }
  const bool stopped = WIFSIGNALED(status) ? WTERMSIG(status) == SIGABRT : WEXITSTATUS(status) == 1;
  if (stopped && strstr(said, "belongs to the parent of this forked process")) {
    return kRefused;
  }
  printf("a child ended with status %#x, and said: %s\n", status, said);
  return kHarmed;
}

static void children_that_do_not_offload_are_unharmed(void) {
  EXPECT_EQ(fate_of_a_child_that(does_nothing), kWorked);
  EXPECT_EQ(fate_of_a_child_that(uses_only_the_host), kWorked);
}

static void children_fare(Fate on_the_first_device) {
  children_that_do_not_offload_are_unharmed();
  EXPECT_EQ(fate_of_a_child_that(runs_a_region), on_the_first_device);
  EXPECT_EQ(fate_of_a_child_that(runs_a_nowait_region), on_the_first_device);
  EXPECT_EQ(fate_of_a_child_that(allocates), on_the_first_device);
  EXPECT(fate_of_a_child_that(uses_the_last_device) != kHarmed);
  EXPECT(runs_a_region());
}

// A GPU's driver has started by now, and does not survive a fork.
static void before_any_device_is_open(void) {
  children_fare(has_feature("gpu") ? kRefused : kWorked);
}

static void after_a_device_is_open(void) {
  EXPECT(runs_a_region());
  children_fare(kRefused);
}

// The threads that served them are gone in the child.
static void after_nowait_regions(void) {
  EXPECT(runs_a_nowait_region());
  children_fare(kRefused);
  EXPECT(runs_a_nowait_region());
}

static atomic_bool enough;

static void* keep_busy(void* acts) {
  do {
    EXPECT(((bool (*)(void))acts)());
  } while (!enough);
  return NULL;
}

static bool allocates_on_the_host(void) {
  omp_target_free(omp_target_alloc(64, omp_get_initial_device()), omp_get_initial_device());
  return true;
}

static void fork_beside_busy_threads(int rounds) {
  void* const kActs[] = {runs_a_region, allocates, allocates_on_the_host};
  pthread_t threads[3];
  for (int i = 0; i < 3; i++) {
    pthread_create(&threads[i], NULL, keep_busy, kActs[i]);
  }
  for (int round = 0; round < rounds; round++) {
    EXPECT(fate_of_a_child_that(round % 2 ? uses_the_last_device : runs_a_region) != kHarmed);
    children_that_do_not_offload_are_unharmed();
  }
  enough = true;
  for (int i = 0; i < 3; i++) {
    pthread_join(threads[i], NULL);
  }
}

static void while_other_threads_offload(void) {
  EXPECT(runs_a_region());
  fork_beside_busy_threads(has_feature("full") ? 20 : 4);
}

// They are opening the device and loading the image.
static void while_other_threads_start(void) {
  fork_beside_busy_threads(2);
}

int main(int argc, char** argv) {
  CASE(before_any_device_is_open);
  CASE(after_a_device_is_open);
  CASE(after_nowait_regions);
  CASE(while_other_threads_offload);
  CASE(while_other_threads_start);
  return finish();
}
