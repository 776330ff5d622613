// nowait constructs where libomp's own tasking has corners: a team of one, and a full queue.
// RUN: %cc -fopenmp-version=51 %s -o %t && %run %t
//
// Stock aborts at the taskloop.
// UNSUPPORTED: stock-library

#include <malloc.h>
#include <stdatomic.h>
#include <unistd.h>

#include "expect.h"

static void increment(int* value) {
#pragma omp target nowait map(value[0 : 1]) depend(inout : value[0])
  *value += 1;
}

static void a_taskloop_follows_in_serial_code(void) {
  int value = 0, counts[4] = {0};
  for (int round = 0; round < 3; round++) {
    increment(&value);
#pragma omp taskloop shared(counts) grainsize(1)
    for (int i = 0; i < 4; i++) {
      counts[i]++;
    }
  }
#pragma omp taskwait
  EXPECT_EQ(value, 3);
  EXPECT_EACH(i, 4, counts[i], 3);
}

static void tasks_on_all_memory_follow_in_serial_code(void) {
  const int rounds = scaled(30000, 100);
  int value = 0;
  for (int round = 0; round < rounds; round++) {
#pragma omp target nowait map(value) depend(inout : omp_all_memory)
    value += 1;
#pragma omp taskwait depend(in : value)
  }
  for (int round = 0; round < rounds / 10; round++) {
    increment(&value);
#pragma omp taskyield
#pragma omp task shared(value) depend(inout : omp_all_memory)
    value += 10;
#pragma omp taskwait
  }
  EXPECT_EQ(value, rounds + rounds / 10 * 11);
}

// The other thread keeps away, so the queue fills.
static void the_barrier_waits_though_the_queue_is_full(void) {
  enum { kTasks = 300 };
  int values[kTasks] = {0};
  omp_event_handle_t events[kTasks];
  atomic_bool is_done = false;
#pragma omp parallel num_threads(2)
  {
    if (omp_get_thread_num() == 0) {
      for (int i = 0; i < kTasks; i++) {
#pragma omp task if (0)
        {
          omp_event_handle_t event;
#pragma omp task detach(event) depend(out : values[i])
          {
          }
          events[i] = event;
          increment(&values[i]);
        }
      }
      for (int i = 0; i < kTasks; i++) {
        omp_fulfill_event(events[i]);
      }
      is_done = true;
    }
    while (!is_done) {
      usleep(100);
    }
#pragma omp barrier
    EXPECT_EACH(i, kTasks, values[i], 1);
  }
}

static void it_does_not_wait_for_a_host_task_of_its_set(void) {
  int set = 0, value = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    omp_event_handle_t event;
#pragma omp task detach(event) depend(inoutset : set)
    {
    }
#pragma omp target nowait map(value) depend(inoutset : set) depend(out : value)
    value = 1;
#pragma omp taskwait depend(in : value)
    EXPECT_EQ(value, 1);
    omp_fulfill_event(event);
  }
}

static void waits_for_dependences_alone_keep_memory_flat(void) {
  const int rounds = scaled(2000, 400);
  int value = 0;
  size_t used[2];
  for (int half = 0; half < 2; half++) {
    for (int round = 0; round < rounds; round++) {
      increment(&value);
#pragma omp taskgroup
      {
      }
#pragma omp taskwait depend(in : value)
    }
    used[half] = mallinfo2().uordblks + mallinfo2().hblkhd;
  }
  EXPECT_EQ(value, 2 * rounds);
  EXPECT(used[1] < used[0] + 1000 * rounds);
}

int main(int argc, char** argv) {
  CASE(a_taskloop_follows_in_serial_code);
  CASE(tasks_on_all_memory_follow_in_serial_code);
  CASE(the_barrier_waits_though_the_queue_is_full);
  CASE(it_does_not_wait_for_a_host_task_of_its_set);
  CASE(waits_for_dependences_alone_keep_memory_flat);
  return finish();
}
