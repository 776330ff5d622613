// Tasks, taskloops and task reductions.
//
// RUN: %cxx %s -o %t && env LIBOMPTARGET_STACK_SIZE=16K %run %t

#include "inputs/modes.h"

static void tasks_copy_and_share() {
  in_each_mode(
      [](Cells& cells) {
        long mine = omp_get_thread_num();
        long* slot = &cells.at[mine];
#pragma omp task firstprivate(mine) depend(out : slot[0])
        *slot = mine++;
#pragma omp task depend(inout : slot[0]) untied
        {
          *slot += 1000;
#pragma omp taskyield
          *slot += omp_in_explicit_task() ? 1000 : 0;
        }
#pragma omp taskwait depend(in : slot[0])
#pragma omp task if (mine < 0) shared(mine)
        mine += 10000;
#pragma omp taskwait
        *slot += mine + omp_in_explicit_task();
      },
      [](Cells& cells) { EXPECT_EACH(i, cells.threads, cells.at[i], 12000 + 2 * i); });
}

static long fibonacci(int n) {
  if (n < 2) {
    return n;
  }
  long a, b;
#pragma omp task shared(a)
  a = fibonacci(n - 1);
#pragma omp task shared(b)
  b = fibonacci(n - 2);
#pragma omp taskwait
  return a + b;
}

static void tasks_recurse() {
  long result = 0;
#pragma omp target map(result)
  result = fibonacci(7);
  EXPECT_EQ(result, 13);
}

struct Counted {
  long* alive;
  explicit Counted(long* counter) : alive(counter) { add(*alive, 1); }
  Counted(const Counted& other) : alive(other.alive) { add(*alive, 1); }
  ~Counted() { add(*alive, -1); }
};

static void final_tasks_controls_and_destructors() {
  long seen[5] = {};
#pragma omp target map(seen)
  {
    omp_set_num_threads(3);
    Counted counted(&seen[0]);
#pragma omp task final(true) firstprivate(counted) shared(seen)
    {
      seen[1] = *counted.alive;
      omp_set_num_threads(9);
#pragma omp task shared(seen)
      seen[2] = omp_in_final() * omp_get_max_threads();
    }
    seen[3] = omp_in_final() + omp_get_max_threads();
    omp_event_handle_t event;
#pragma omp task detach(event) shared(seen)
    seen[4] = 1;
    omp_fulfill_event(event);
#pragma omp taskwait
  }
  const long wanted[] = {0, 2, 9, 3, 1};
  EXPECT_EACH(i, 5, seen[i], wanted[i]);
}

static void taskloops_divide_as_asked() {
  for (int count : {0, 1, 23}) {
    long cells[24] = {}, firsts[2] = {};
    int last = -1;
#pragma omp target map(cells, firsts, last)
#pragma omp parallel num_threads(3)
#pragma omp single
    {
      bool fresh = true;
#pragma omp taskloop num_tasks(4) firstprivate(fresh) lastprivate(last)
      for (int i = 0; i < count; i++) {
        firsts[0] += fresh;
        fresh = false;
        cells[i] += 1;
        last = i;
      }
#pragma omp taskloop grainsize(5) firstprivate(fresh)
      for (int i = count - 1; i >= 0; i--) {
        firsts[1] += fresh;
        fresh = false;
        cells[i] += 10;
      }
    }
    EXPECT_EACH(i, 24, cells[i], i < count ? 11 : 0);
    EXPECT_EACH(i, 2, firsts[i], count < 4 ? count : 4);
    EXPECT(count == 0 || last == count - 1);
  }
}

// The optimiser cannot see these regions, and may leave the kernel with no workers at all.
static void parallel_regions_inside_tasks() {
  long sums[3] = {};
#pragma omp target map(sums)
#pragma omp taskloop shared(sums)
  for (int i = 0; i < 2; i++) {
#pragma omp parallel for
    for (int j = 0; j < 10; j++) {
      add(sums[0], j);
    }
  }
#pragma omp target map(sums)
#pragma omp task depend(out : sums[1]) shared(sums)
#pragma omp parallel for
  for (int j = 0; j < 10; j++) {
    add(sums[1], j);
  }
#pragma omp target parallel num_threads(5) map(sums)
#pragma omp taskloop
  for (int i = 0; i < 2; i++) {
#pragma omp parallel
    add(sums[2], omp_get_level());
  }
  const long wanted[] = {90, 45, 20};
  EXPECT_EACH(i, 3, sums[i], wanted[i]);
}

static void task_reductions() {
  long group = 1, loop = 2, modified = 3;
#pragma omp target map(group, loop, modified)
  {
#pragma omp taskgroup task_reduction(* : group)
    for (int i = 2; i <= 5; i++) {
#pragma omp task in_reduction(* : group)
      group *= i;
    }
#pragma omp taskloop reduction(+ : loop) grainsize(7)
    for (int i = 0; i < 100; i++) {
      loop += i;
    }
#pragma omp parallel num_threads(67) reduction(task, + : modified)
    {
      modified += 1;
#pragma omp task in_reduction(+ : modified)
      modified += 10;
    }
  }
  EXPECT_EQ(group, 120);
  EXPECT_EQ(loop, 4952);
  EXPECT_EQ(modified, 3 + 67 * 11);
}

int main(int argc, char** argv) {
  CASE(tasks_copy_and_share);
  CASE(tasks_recurse);
  CASE(final_tasks_controls_and_destructors);
  CASE(taskloops_divide_as_asked);
  CASE(parallel_regions_inside_tasks);
  CASE(task_reductions);
  return finish();
}
