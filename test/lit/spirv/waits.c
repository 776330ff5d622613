// Threads of one team that wait in different places at once. The simulator stops a kernel whose
// threads are at different barriers, and gives a thread that spins no help.
//
// RUN: %cc %s -o %t && %run %t
// RUN: %cc -O0 %s -o %t.unoptimized && %run %t.unoptimized

#include "expect.h"

// This is the kernel that clang's own optimiser leaves empty.
static void workers_run_each_region_of_their_main_thread(void) {
  int cells[100] = {0}, steps = 0;
#pragma omp target teams num_teams(1) thread_limit(100) map(cells, steps)
  for (int size = 100; size > 0; size -= 33) {
    int step = ++steps;
#pragma omp parallel num_threads(size)
    {
      int next = cells[(omp_get_thread_num() + 1) % size];
#pragma omp barrier
      cells[omp_get_thread_num()] = next + step;
    }
  }
  EXPECT_EQ(steps, 4);
  EXPECT_EACH(i, 100, cells[i], i == 0 ? 10 : i < 34 ? 6 : i < 67 ? 3 : 1);
}

static void neighbours_contend_for_a_lock(void) {
  int count = 0;
#pragma omp target map(count)
  {
    // Run with the runtime linked in, LLVM's OpenMP pass would leave this one uninitialised.
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(20)
    {
      omp_set_lock(&lock);
      count++;
      omp_unset_lock(&lock);
    }
  }
  EXPECT_EQ(count, 20);
}

static void a_lock_is_held_across_a_barrier(void) {
  int order[2] = {0}, next = 0;
  omp_lock_t lock;
#pragma omp target parallel num_threads(2) map(order, next) map(alloc : lock)
  {
    const int me = omp_get_thread_num();
    if (me == 1) {
      omp_init_lock(&lock);
      omp_set_lock(&lock);
    }
#pragma omp barrier
    if (me == 0) {
      omp_set_lock(&lock);
    }
    order[me] = ++next;
    omp_unset_lock(&lock);
  }
  EXPECT_EACH(i, 2, order[i], 2 - i);
}

static void a_team_has_one_copy_of_a_lastprivate(void) {
  for (int count = 1; count < 1000; count = 3 * count + 1) {
    int last = -1;
#pragma omp target teams distribute parallel for map(last) lastprivate(last) num_teams(2)
    for (int i = 0; i < count; i++) {
      last = i;
    }
    EXPECT_EQ(last, count - 1);
  }
}

int main(int argc, char** argv) {
  CASE(workers_run_each_region_of_their_main_thread);
  CASE(neighbours_contend_for_a_lock);
  CASE(a_lock_is_held_across_a_barrier);
  CASE(a_team_has_one_copy_of_a_lastprivate);
  return finish();
}
