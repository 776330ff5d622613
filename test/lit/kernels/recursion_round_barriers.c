// A recursive function may hold barriers, which on Intel's GPUs must all lie in the kernel itself.
// RUN: %cc %s -o %t && %run %t
// RUN: %if spirv64 %{ env DEPTH=1000 not --crash %run %t mutual 2>&1 | FileCheck %s %}
// CHECK: stack is too small for its recursion

#include "expect.h"

enum { kThreads = 4 };

#pragma omp begin declare target
// Every thread gets the sum of the leaves, each of which one thread has written.
static int sum_tree(int* board, int first, int count) {
  if (count > 1) {
    int halves[2];
    for (int i = 0; i < 2; i++) {
      halves[i] = sum_tree(board, first + i * count / 2, count / 2);
    }
    return halves[0] + halves[1];
  }
#pragma omp single
  board[first] = first * first;
  return board[first];
}

static void go_down(int* cells, int depth, const int* above);

static void pass_round(int* cells, int depth) {
  const int thread = omp_get_thread_num(), next = cells[(thread + 1) % omp_get_num_threads()];
#pragma omp barrier
  go_down(cells, depth, &next);
  cells[thread] += next;
}

__attribute__((noinline)) static void go_down(int* cells, int depth, const int* above) {
  if (depth > 0) {
    pass_round(cells, depth - 1);
  }
  cells[omp_get_thread_num()] += *above;
}
#pragma omp end declare target

static void with_results_and_locals(void) {
  int board[8], sums[kThreads] = {0}, threads = 0;
#pragma omp target parallel num_threads(kThreads) map(alloc : board) map(sums, threads)
  {
    sums[omp_get_thread_num()] = sum_tree(board, 0, 8);
#pragma omp master
    threads = omp_get_num_threads();
  }
  EXPECT(threads > 0);
  EXPECT_EACH(i, threads, sums[i], 140);
}

static void mutual(void) {
  const int depth = getenv("DEPTH") != NULL ? atoi(getenv("DEPTH")) : 5;
  int cells[kThreads] = {1, 2, 3, 4}, threads = 0;
#pragma omp target parallel num_threads(kThreads) map(cells, threads)
  {
    pass_round(cells, depth);
#pragma omp master
    threads = omp_get_num_threads();
  }
  EXPECT(threads > 0);
  EXPECT_EACH(i, threads, cells[i], i + 1 + 2 * (depth + 1) * ((i + 1) % threads + 1));
}

int main(int argc, char** argv) {
  CASE(with_results_and_locals);
  CASE(mutual);
  return finish();
}
