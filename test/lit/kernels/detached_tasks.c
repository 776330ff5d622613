// A detached task is complete only when its body has ended and its event has been fulfilled.
// RUN: %cc %s -o %t && %run %t

#include "expect.h"

static void successors_wait(void) {
  int seen = 0;
#pragma omp target parallel num_threads(2) map(seen)
#pragma omp single
  {
    int message = 0, copy = 0;
    omp_event_handle_t arrived;
#pragma omp task detach(arrived) depend(out : message)
    {
    }
#pragma omp task depend(in : message) depend(out : copy) shared(message, copy)
    copy = message;
#pragma omp task depend(in : copy) shared(copy, seen)
    seen = copy;
    message = 42;
    omp_fulfill_event(arrived);
#pragma omp taskwait
  }
  EXPECT_EQ(seen, 42);
}

static void in_a_team_with_no_parallel_region(void) {
  int seen[4] = {0};
#pragma omp target teams distribute map(seen)
  for (int i = 0; i < 4; i++) {
    int message = 0;
    omp_event_handle_t arrived;
#pragma omp task detach(arrived) depend(out : message)
    {
    }
#pragma omp task depend(in : message) shared(message, seen)
    seen[i] = message;
    message = 42 + i;
    omp_fulfill_event(arrived);
#pragma omp taskwait
  }
  EXPECT_EACH(i, 4, seen[i], 42 + i);
}

enum Wait { kTaskwait, kTaskgroup };

static int seen_after(enum Wait wait) {
  int seen = 0, message = 0;
  omp_event_handle_t posted = 0;
#pragma omp target parallel num_threads(2) map(seen, message, posted)
  {
    omp_event_handle_t event;
    if (omp_get_thread_num() == 1) {
      while (__atomic_load_n(&posted, __ATOMIC_ACQUIRE) == 0) {
      }
      message = 42;
      omp_fulfill_event(posted);
    } else if (wait == kTaskgroup) {
#pragma omp taskgroup
      {
#pragma omp task detach(event)
        {
        }
        __atomic_store_n(&posted, event, __ATOMIC_RELEASE);
      }
      seen = message;
    } else {
#pragma omp task detach(event)
      {
      }
      __atomic_store_n(&posted, event, __ATOMIC_RELEASE);
#pragma omp taskwait
      seen = message;
    }
  }
  return seen;
}

static void another_thread_fulfils_it(void) {
  EXPECT_EQ(seen_after(kTaskwait), 42);
  EXPECT_EQ(seen_after(kTaskgroup), 42);
}

static void barrier_runs_the_successor(void) {
  int seen = 0, message = 0, after = 0;
  omp_event_handle_t posted = 0;
#pragma omp target parallel num_threads(2) map(seen, message, after, posted)
  {
    if (omp_get_thread_num() == 0) {
      omp_event_handle_t event;
#pragma omp task detach(event) depend(out : message)
      {
      }
#pragma omp task depend(in : message)
      seen = message;
      __atomic_store_n(&posted, event, __ATOMIC_RELEASE);
    } else {
      while (__atomic_load_n(&posted, __ATOMIC_ACQUIRE) == 0) {
      }
      message = 42;
      omp_fulfill_event(posted);
    }
#pragma omp barrier
    if (omp_get_thread_num() == 1) {
      after = seen;
    }
  }
  EXPECT_EQ(after, 42);
}

int main(int argc, char** argv) {
  CASE(successors_wait);
  CASE(in_a_team_with_no_parallel_region);
  CASE(another_thread_fulfils_it);
  CASE(barrier_runs_the_successor);
  return finish();
}
