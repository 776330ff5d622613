// POSIX threads are served as OpenMP's are: nothing waits for another thread's kernel.
// RUN: %cc -pthread %s -o %t && %run %t
// RUN: env GANTRY_SUMMARY=1 %run %t
//
// Stock's CPU device blocks. A delayed kernel on the CPU runs inside a poll.
// UNSUPPORTED: stock-library || (host && wrap-delay)

#include "latch.h"

static int counter;
int variable;
#pragma omp declare target to(variable)

static void count_in(int* count, Latch* latch) {
#pragma omp target map(count[0 : 1]) is_device_ptr(latch)
  {
#pragma omp atomic
    *count += 1;
    wait_at(latch);
  }
}

static void* count_at_the_latch(void* latch) {
  count_in(&counter, latch);
  return NULL;
}

static void beside_a_region(Latch* latch, void (*act)(Latch*)) {
  counter = 0;
  pthread_t thread;
  pthread_create(&thread, NULL, count_at_the_latch, latch);
  wait_until_reached(latch);
  if (latch->is_open) {
    pthread_join(thread, NULL);
#pragma omp target data map(counter)
    act(latch);
    return;
  }
  act(latch);
  latch->is_open = 1;
  pthread_join(thread, NULL);
}

static void count_too(Latch* latch) {
#pragma omp target map(counter)
  {
#pragma omp atomic
    counter += 10;
  }
}

static void count_after_it(Latch* latch) {
  beside_a_region(latch, count_too);
  EXPECT_EQ(counter, 11);
}

static void look_up(Latch* latch) {
  EXPECT(present(&counter) && device_address(&counter) != NULL && present(&variable));
#pragma omp target update to(variable)
#pragma omp target enter data map(to : counter)
#pragma omp target exit data map(release : counter)
}

static void look_up_beside_it(Latch* latch) {
  beside_a_region(latch, look_up);
  EXPECT_EQ(counter, 1);
}

// Streams are made as they are needed, and a driver may wait for running kernels as it does so.
static void make_streams(void) {
  Latch* latch = make_latch(true);
#pragma omp parallel num_threads(3)
  for (int round = 0; round < 20; round++) {
    int own = 0;
#pragma omp barrier
    count_in(&own, latch);
  }
  free_latch(latch);
}

static void two_regions_share_a_new_mapping(void) {
  with_latch(count_after_it);
}

static void a_look_up_does_not_wait_for_a_kernel(void) {
  with_latch(look_up_beside_it);
}

int main(int argc, char** argv) {
  make_streams();
  CASE(two_regions_share_a_new_mapping);
  CASE(a_look_up_does_not_wait_for_a_kernel);
  return finish();
}
