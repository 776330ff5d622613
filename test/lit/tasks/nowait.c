// Constructs with nowait: their dependences, their data, and that they block no thread.
// RUN: %cc %s -o %t && %run %t

#include <stdatomic.h>
#include <unistd.h>

#include "device_memory.h"

enum { N = 64 };

static void taskwait_brings_the_results(void) {
  enum { kTasks = 20 };
  int results[kTasks] = {0};
  for (int task = 0; task < kTasks; task++) {
#pragma omp target nowait map(from : results[task : 1])
    results[task] = 3 * task;
  }
#pragma omp taskwait
  EXPECT_EACH(i, kTasks, results[i], 3 * i);
  EXPECT_EACH(i, kTasks, present(&results[i]), false);
}

static void a_chain_keeps_its_order(void) {
  unsigned hash = 1, wanted = 1;
  for (unsigned link = 0; link < scaled(300, 30); link++) {
#pragma omp target nowait depend(inout : hash) map(tofrom : hash)
    hash = hash * 31 + link;
    wanted = wanted * 31 + link;
  }
#pragma omp taskwait
  EXPECT_EQ(hash, wanted);
}

static void data_constructs_and_host_tasks_form_a_pipeline(void) {
  int a[N];
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : a)
    count_from(0, a, N);
#pragma omp target enter data nowait depend(inout : a) map(to : a)
#pragma omp target teams distribute parallel for nowait depend(inout : a)
    for (int i = 0; i < N; i++) {
      a[i] *= 2;
    }
#pragma omp target update nowait depend(inout : a) from(a)
#pragma omp task depend(inout : a)
    a[N - 1] += 1000;
#pragma omp target update nowait depend(inout : a) to(a[N - 1 : 1])
#pragma omp target nowait depend(inout : a)
    a[0] = a[N - 1];
#pragma omp target exit data nowait depend(inout : a) map(from : a)
  }
  EXPECT_EQ(a[0], 2 * (N - 1) + 1000);
  EXPECT_EQ(a[5], 10);
  EXPECT(!present(a));
}

static void a_synchronous_construct_waits_for_its_dependences(void) {
  int left = 0, right = 0, sum = 0;
#pragma omp target nowait depend(out : left) map(from : left)
  left = 4;
#pragma omp target nowait depend(out : right) map(from : right)
  right = 50;
#pragma omp target depend(in : left, right) map(to : left, right) map(from : sum)
  sum = left + right;
  EXPECT_EQ(sum, 54);
#pragma omp taskwait
}

// Not so an array: clang passes the address of the original.
static void firstprivate_scalars_are_taken_at_the_construct(void) {
  int results[4] = {0}, input = 0;
#pragma omp taskgroup
  for (int task = 0; task < 4; task++) {
    input = 10 + task;
#pragma omp target nowait firstprivate(input) map(from : results[task : 1])
    results[task] = input;
  }
  EXPECT_EACH(i, 4, results[i], 10 + i);
}

static void independent_tasks_share_an_input(void) {
  int table[N], results[N] = {0};
  count_from(500, table, N);
  for (int task = 0; task < 16; task++) {
#pragma omp target nowait map(to : table) map(from : results[task : 1])
    results[task] = table[N - 1 - task];
  }
#pragma omp taskwait
  EXPECT_EACH(i, 16, results[i], 500 + N - 1 - i);
  EXPECT(!present(table));
}

static void attached_pointers_are_restored_before_the_task_ends(void) {
  int data[N] = {0};
  struct {
    int* data;
    int done;
  } holder = {data, 0};
#pragma omp target nowait map(tofrom : holder, holder.data[0 : N])
  holder.done = holder.data[9] = 1;
#pragma omp taskwait
  EXPECT(holder.data == data && holder.done == 1 && data[9] == 1);
}

// The kernel cannot end until the thread that launched it lets it. A second thread lets it go at
// last, so that a runtime which blocks fails and does not hang.
static void the_launching_thread_goes_on_while_the_kernel_runs(void) {
  SKIP_ON_STOCK_CPU("blocks");
  enum { kStarted, kReleased, kFlags };
  volatile int* flags = llvm_omp_target_alloc_host(kFlags * sizeof(int), DEVICE);
  flags[kStarted] = flags[kReleased] = 0;
  int result = 0;
  atomic_bool went_on = false;

#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
#pragma omp target nowait is_device_ptr(flags) map(from : result)
    {
      flags[kStarted] = 1;
      while (!flags[kReleased]) {
      }
      result = 42;
    }
    while (!flags[kStarted]) {
#pragma omp taskyield
    }
    went_on = true;
    flags[kReleased] = 1;
  } else {
    for (int tick = 0; tick < 20000 && !went_on; tick++) {
      usleep(1000);
    }
    EXPECT(went_on);
    flags[kReleased] = 1;
  }
  EXPECT_EQ(result, 42);
  llvm_omp_target_free_host((void*)flags, DEVICE);
}

static void expect_taskwait_to_wait(void) {
  int count = 0;
  const int last = scaled(100000, 20000);
#pragma omp target nowait map(count)
  for (int i = 0; i < last; i++) {
    *(volatile int*)&count += 1;
  }
#pragma omp taskwait
  EXPECT_EQ(count, last);
}

// libomp does not count the children of tasks in these two places as it does elsewhere.
static void taskwait_waits_in_serial_code_and_in_a_final_task(void) {
  SKIP_ON_STOCK("does not wait either");
  // A detached task gives even a serial thread a team of tasks.
  omp_event_handle_t event;
#pragma omp task detach(event)
  {
  }
  omp_fulfill_event(event);
#pragma omp taskwait
  expect_taskwait_to_wait();
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp task final(1)
  expect_taskwait_to_wait();
}

int main(int argc, char** argv) {
  CASE(taskwait_brings_the_results);
  CASE(a_chain_keeps_its_order);
  CASE(data_constructs_and_host_tasks_form_a_pipeline);
  CASE(a_synchronous_construct_waits_for_its_dependences);
  CASE(firstprivate_scalars_are_taken_at_the_construct);
  CASE(independent_tasks_share_an_input);
  CASE(attached_pointers_are_restored_before_the_task_ends);
  CASE(the_launching_thread_goes_on_while_the_kernel_runs);
  CASE(taskwait_waits_in_serial_code_and_in_a_final_task);
  return finish();
}
