// What a nowait construct waits for, what waits for it, and what does neither.
// RUN: %cc -pthread -fopenmp-version=51 %s -o %t && %run %t
// RUN: env OMP_WAIT_POLICY=passive %run %t
//
// Stock's helper threads block in some of these, and its barriers miss a task's constructs.
// UNSUPPORTED: stock-library

#include "latch.h"

static unsigned cells[8];
static int a, b, c;  // these only name dependences

static void reset_cells(void) {
  memset(cells, 0, sizeof cells);
#pragma omp target update to(cells)
}

static unsigned cell(int index) {
  return peek((int*)&cells[index]);
}

static void hold(Latch* latch, int* name) {
#pragma omp target nowait depend(inout : *name) is_device_ptr(latch)
  wait_at(latch);
}

static void append(int index, unsigned digit, int* name) {
#pragma omp target nowait depend(inout : *name)
  cells[index] = cells[index] * 31 + digit;
}

static void add(int to, int from, int* written, int* read) {
#pragma omp target nowait depend(inout : *written) depend(in : *read)
  cells[to] += cells[from];
}

// It is longer than any vendor's queue.
static void long_chain(Latch* latch) {
  reset_cells();
  unsigned wanted = 0;
  hold(latch, &a);
  for (unsigned link = 0; link < scaled(3000, 300); link++) {
    append(0, link, &a);
    wanted = wanted * 31 + link;
  }
  latch->is_open = 1;
#pragma omp taskwait
  EXPECT_EQ(cell(0), wanted);
}

static void diamond(Latch* latch) {
  reset_cells();
  hold(latch, &a);
  append(0, 5, &a);
  add(1, 0, &b, &a);
  add(2, 0, &c, &a);
  add(1, 2, &b, &c);
  add(0, 1, &a, &b);
  latch->is_open = 1;
#pragma omp taskwait
  EXPECT(cell(0) == 15 && cell(1) == 10 && cell(2) == 5);
}

static void branch_beside_a_held_one(Latch* latch) {
  reset_cells();
  append(0, 5, &a);
#pragma omp target nowait depend(in : a) is_device_ptr(latch)
  wait_at(latch);
  add(1, 0, &b, &a);
#pragma omp taskwait depend(in : b)
  EXPECT_EQ(cell(1), 5);
  latch->is_open = 1;
#pragma omp taskwait
}

static void host_reader_beside_a_held_one(Latch* latch) {
  reset_cells();
  unsigned seen = 0;
  append(0, 5, &a);
#pragma omp target nowait depend(in : a) is_device_ptr(latch)
  wait_at(latch);
#pragma omp task depend(in : a) shared(seen)
  {
    seen = cell(0);
    latch->is_open = 1;
  }
#pragma omp taskwait
  EXPECT_EQ(seen, 5);
}

static void maps_behind_a_kernel(Latch* latch) {
  int comes = 1, goes = 2, updated = 3;
#pragma omp target enter data map(to : goes, updated)
  hold(latch, &a);
#pragma omp target update nowait depend(in : a) to(updated)
#pragma omp target enter data nowait depend(in : a) map(to : comes)
#pragma omp target exit data nowait depend(in : a) map(delete : goes)
  const bool is_held = !latch->is_open;
  if (is_held) {
    EXPECT(!present(&comes) && present(&goes));
    comes = updated = 40;
  }
  latch->is_open = 1;
#pragma omp taskwait
  EXPECT(!present(&goes) && peek(&comes) == comes && peek(&updated) == updated);
#pragma omp target exit data map(delete : comes, updated)
}

static void last_reference_behind_a_chain(Latch* latch) {
  int value = 1;
#pragma omp target enter data map(to : value)
#pragma omp target nowait depend(inout : a) map(tofrom : value) is_device_ptr(latch)
  {
    wait_at(latch);
    value += 10;
  }
  append(0, 1, &a);
  wait_until_reached(latch);
#pragma omp target exit data map(from : value)
  const bool was_running = !latch->is_open;
  latch->is_open = 1;
#pragma omp taskwait
  EXPECT(!present(&value) && (!was_running || value == 11));
}

static void taskgroup_beside_a_held_one(Latch* latch) {
  reset_cells();
  hold(latch, &a);
#pragma omp taskgroup
  append(0, 7, &b);
  EXPECT_EQ(cell(0), 7);
  latch->is_open = 1;
#pragma omp taskwait
}

static void parallel_region_meanwhile(Latch* latch) {
  reset_cells();
  hold(latch, &a);
  append(0, 3, &a);
#pragma omp parallel num_threads(2)
  append(1 + omp_get_thread_num(), 4, &b);
  EXPECT(cell(1) == 4 && cell(2) == 4);
  latch->is_open = 1;
#pragma omp taskwait
  EXPECT_EQ(cell(0), 3);
}

// Nothing tells its task from that of a region that offloads.
static void region_on_the_host(Latch* latch) {
  int seen = 0, value = 0;
#pragma omp target nowait depend(out : a) map(from : value) is_device_ptr(latch)
  {
    wait_at(latch);
    value = 6;
  }
#pragma omp target nowait if (0) depend(in : a) map(value, seen)
  seen = value;
  latch->is_open = 1;
#pragma omp taskwait
  EXPECT_EQ(seen, 6);
}

// `word` stands for another variable that has taken a local pointer's place on the stack.
static void pointer_that_is_gone(Latch* latch) {
  int value = 1;
  int* pointer = &value;
  hold(latch, &a);
#pragma omp target enter data nowait depend(in : a) map(to : pointer[0 : 1])
  if (latch->is_open) {
#pragma omp taskwait
  }
  void** word = (void**)&pointer;
#pragma omp target enter data map(to : word[0 : 1])
  latch->is_open = 1;
#pragma omp taskwait
  long seen = 0;
#pragma omp target map(from : seen)
  seen = (long)*word;
  EXPECT_EQ(seen, &value);
#pragma omp target exit data map(delete : value, word[0 : 1])
}

static void all_memory(Latch* latch) {
  reset_cells();
  unsigned seen = 0;
  hold(latch, &a);
  append(0, 2, &a);
#pragma omp target nowait depend(inout : omp_all_memory)
  cells[1] = cells[0] + 1;
  add(2, 1, &b, &c);
#pragma omp task depend(inout : omp_all_memory) shared(seen)
  seen = cell(2);
  append(2, 0, &c);
  latch->is_open = 1;
#pragma omp taskwait
  EXPECT(seen == 3 && cell(2) == 3 * 31);
}

static void* open_soon(void* latch) {
  usleep(30000);
  ((Latch*)latch)->is_open = 1;
  return NULL;
}

static void barrier_after_tasks(Latch* latch, int threads) {
  enum { kTasks = 20 };
  int results[kTasks] = {0};
  pthread_t opener;
  pthread_create(&opener, NULL, open_soon, latch);
#pragma omp parallel num_threads(threads)
  {
#pragma omp single
    for (int task = 0; task < kTasks; task++) {
#pragma omp task shared(results)
      {
#pragma omp target nowait map(from : results[task : 1]) is_device_ptr(latch)
        {
          wait_at(latch);
          results[task] = task + 1;
        }
      }
    }
    EXPECT_EACH(i, kTasks, results[i], i + 1);
  }
  pthread_join(opener, NULL);
}

static void barrier_of_two(Latch* latch) {
  barrier_after_tasks(latch, 2);
}

static void barrier_of_one(Latch* latch) {
  barrier_after_tasks(latch, 1);
}

static void the_default_device_is_that_of_the_encounter(void) {
  const int last = omp_get_num_devices() - 1;
  for (int round = 0; round < 3; round++) {
    int seen = -1;
    omp_set_default_device(last);
#pragma omp target nowait map(from : seen)
    seen = omp_get_device_num();
    omp_set_default_device(0);
#pragma omp taskwait
    EXPECT_EQ(seen, last);
  }
}

static void a_chain_goes_on_while_its_thread_is_elsewhere(void) {
  const int last = omp_get_num_devices() - 1;
  volatile int value = 0;
  for (int link = 0; link < 6; link++) {
#pragma omp target nowait depend(inout : a) map(value) device(link % 2 * last)
    value += 1;
  }
  for (int tick = 0; tick < 20000 && value < 6; tick++) {
    usleep(1000);
  }
  EXPECT_EQ(value, 6);
#pragma omp taskwait
}

#define LATCHED(name, body) \
  static void name(void) {  \
    with_latch(body);       \
  }
LATCHED(a_long_chain_returns_at_once, long_chain)
LATCHED(branches_part_and_meet, diamond)
LATCHED(a_branch_does_not_wait_for_its_sibling, branch_beside_a_held_one)
LATCHED(a_host_task_does_not_wait_for_a_later_region, host_reader_beside_a_held_one)
LATCHED(nothing_is_mapped_or_read_before_its_turn, maps_behind_a_kernel)
LATCHED(a_region_left_with_the_last_reference_copies_back, last_reference_behind_a_chain)
LATCHED(a_taskgroup_waits_for_its_own_constructs_only, taskgroup_beside_a_held_one)
LATCHED(a_parallel_region_waits_for_its_own_constructs_only, parallel_region_meanwhile)
LATCHED(a_region_on_the_host_keeps_its_place, region_on_the_host)
LATCHED(no_pointer_is_attached_in_what_was_mapped_later, pointer_that_is_gone)
LATCHED(all_memory_orders_everything, all_memory)
LATCHED(a_barrier_waits_for_the_constructs_of_tasks, barrier_of_two)
LATCHED(so_does_that_of_a_team_of_one, barrier_of_one)

int main(int argc, char** argv) {
#pragma omp target data map(alloc : cells)
  {
    CASE(a_long_chain_returns_at_once);
    CASE(branches_part_and_meet);
    CASE(a_branch_does_not_wait_for_its_sibling);
    CASE(a_host_task_does_not_wait_for_a_later_region);
    CASE(nothing_is_mapped_or_read_before_its_turn);
    CASE(a_region_left_with_the_last_reference_copies_back);
    CASE(a_taskgroup_waits_for_its_own_constructs_only);
    CASE(a_parallel_region_waits_for_its_own_constructs_only);
    CASE(a_region_on_the_host_keeps_its_place);
    CASE(no_pointer_is_attached_in_what_was_mapped_later);
    CASE(all_memory_orders_everything);
    CASE(a_barrier_waits_for_the_constructs_of_tasks);
    CASE(so_does_that_of_a_team_of_one);
    CASE(the_default_device_is_that_of_the_encounter);
    CASE(a_chain_goes_on_while_its_thread_is_elsewhere);
  }
  return finish();
}
