// Locals that a GPU's stack cannot hold, and recursion.
// RUN: %cc %s -o %t && %run %t
// RUN: %if gpu %{ env DEPTH=100000 not --crash %run %t recursion 2>&1 | FileCheck %s %}
// RUN: %cc -g %s -o %t.g && %run %t.g
// CHECK: stack is too small for its recursion{{; raise LIBOMPTARGET_STACK_SIZE|, and on this GPU its size}}

#include "expect.h"
#include "inputs/pragma.h"

enum { kRows = 96 };

static void variable_length_array_in_a_loop(void) {
  int width = 10, sums[kRows];
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(32) map(from : sums)
  for (int row = 0; row < kRows; row++) {
    double work[width];
    for (int i = 0; i < width; i++) {
      work[i] = row + i;
    }
    sums[row] = 0;
    for (int i = 0; i < width; i++) {
      sums[row] += (int)work[i * 7 % width];
    }
  }
  EXPECT_EACH(i, kRows, sums[i], 10 * i + 45);
}

// Together the arrays are larger than the heap.
static void variable_length_array_ends_with_its_scope(void) {
  int length = 1 << 18, sum = 0;
#pragma omp target map(sum)
  for (int round = 0; round < 300; round++) {
    volatile char work[length + round + 1];
    work[length] = 1;
    work[round] = 2;
    sum += work[round] - work[length];
  }
  EXPECT_EQ(sum, 300);
}

static void alloca_lasts_until_the_function_returns(void) {
  int length = 5, sums[kRows];
#pragma omp target parallel for num_threads(8) map(from : sums)
  for (int row = 0; row < kRows; row++) {
    int* parts[3];
    for (int i = 0; i < 3; i++) {
      parts[i] = __builtin_alloca(length * sizeof(int));
      parts[i][length - 1] = row + i;
    }
    sums[row] = parts[0][4] + parts[1][4] + parts[2][4];
  }
  EXPECT_EACH(i, kRows, sums[i], 3 * i + 3);
}

static void large_private_array(void) {
  enum { kLength = 50000 };
  int step = 5000, sums[kRows];
#pragma omp target teams distribute parallel for map(from : sums)
  for (int row = 0; row < kRows; row++) {
    int work[kLength];
    for (int i = 0; i < kLength; i += step) {
      work[i] = row;
    }
    sums[row] = 0;
    for (int i = kLength - step; i >= 0; i -= step) {
      sums[row] += work[i];
    }
  }
  EXPECT_EACH(i, kRows, sums[i], 10 * i);
}

static void large_and_variable_team_arrays(void) {
  int length = 20, step = 1000, sums[6];
#pragma omp target teams distribute map(from : sums)
  for (int row = 0; row < 6; row++) {
    int large[20000], medium[5000], other[5000], variable[length];
#pragma omp parallel for
    for (int i = 0; i < length; i++) {
      large[i * step] = medium[i * step / 4] = other[i * step / 4] = row;
      variable[i] = i;
    }
    sums[row] = 0;
    for (int i = 0; i < length; i++) {
      sums[row] += large[i * step] + medium[i * step / 4] + other[i * step / 4] + variable[i];
    }
  }
  EXPECT_EACH(i, 6, sums[i], 60 * i + 190);
}

__attribute__((noinline)) static unsigned walk(int depth, unsigned seed) {
  return depth == 0 ? seed : (walk(depth - 1, seed * 3 + 1) ^ seed) * 5 + depth;
}

static void recursion(void) {
  const char* asked = getenv("DEPTH");
  int depth = asked != NULL ? (int)strtol(asked, NULL, 10) : 100;
  unsigned results[kRows];
#pragma omp target teams distribute parallel for map(from : results)
  for (int i = 0; i < kRows; i++) {
    results[i] = walk(depth, i);
  }
  EXPECT_EACH(i, kRows, results[i], walk(depth, i));
}

struct Table {
  int cells[50000];
};

__attribute__((noinline)) static struct Table make_table(int row, int at) {
  struct Table table;
  table.cells[at] = row;
  return table;
}

static void large_result(void) {
  int at = 49999, got[2];
#pragma omp target parallel for num_threads(2) map(from : got)
  for (int row = 0; row < 2; row++) {
    const struct Table table = make_table(row + 1, at);
    got[row] = table.cells[at];
  }
  EXPECT_EACH(i, 2, got[i], i + 1);
}

static int sum_with_scratch(int depth) {
  volatile int scratch[depth + 1];
  scratch[depth] = depth;
  const int below = depth > 0 ? sum_with_scratch(depth - 1) : 0;
  return below + scratch[depth];
}

static void recursion_with_variable_length_arrays(void) {
  int sums[4];
#pragma omp target parallel for map(from : sums)
  for (int i = 0; i < 4; i++) {
    sums[i] = sum_with_scratch(20 + i);
  }
  EXPECT_EACH(i, 4, sums[i], (20 + i) * (21 + i) / 2);
}

__attribute__((noinline)) static void publish(int** board, int* local) {
  board[omp_get_thread_num()] = local;
}

#define EXPECT_NEIGHBOURS_VALUE(publication)                                 \
  int *board[4], got[4] = {0}, threads = 0;                                  \
  OMP(target parallel num_threads(4) map(alloc : board) map(got, threads)) { \
    const int thread = omp_get_thread_num();                                 \
    int own = 10 + thread;                                                   \
    publication;                                                             \
    OMP(barrier)                                                             \
    got[thread] = *board[(thread + 1) % omp_get_num_threads()];              \
    OMP(barrier)                                                             \
    OMP(master)                                                              \
    threads = omp_get_num_threads();                                         \
  }                                                                          \
  EXPECT_EACH(i, threads, got[i], 10 + (i + 1) % threads)

static void thread_shows_its_local(void) {
  EXPECT_NEIGHBOURS_VALUE(board[thread] = &own);
}

static void thread_shows_its_local_through_a_call(void) {
  EXPECT_NEIGHBOURS_VALUE(publish(board, &own));
}

typedef struct {
  long parts[5];
} Large;

__attribute__((noinline)) static long read_neighbours(Large own, long** board) {
  const int thread = omp_get_thread_num();
  board[thread] = &own.parts[3];
#pragma omp barrier
  const long got = *board[(thread + 1) % omp_get_num_threads()];
#pragma omp barrier
  return got;
}

static void thread_shows_its_parameter(void) {
  long *board[4], got[4] = {0}, threads = 0;
#pragma omp target parallel num_threads(4) map(alloc : board) map(got, threads)
  {
    const int thread = omp_get_thread_num();
    got[thread] = read_neighbours((Large){.parts[3] = 10 + thread}, board);
#pragma omp master
    threads = omp_get_num_threads();
  }
  EXPECT_EACH(i, threads, got[i], 10 + (i + 1) % threads);
}

// Threads leave the allocator at different times, so a warp comes to the barrier divided.
static void barrier_after_an_allocation(void) {
  int length = 5, order[64], turns = 0, threads = 0;
#pragma omp target parallel num_threads(64) map(order, turns, threads)
  {
    volatile int own[length];
    own[0] = omp_get_thread_num();
    for (int turn = 0; turn < omp_get_num_threads(); turn++) {
      if (turn == own[0]) {
        order[turns++] = turn;
        threads = omp_get_num_threads();
      }
#pragma omp barrier
    }
  }
  EXPECT_EQ(turns, threads);
  EXPECT_EACH(i, turns, order[i], i);
}

static void team_arrays_fill_the_blocks_memory(void) {
  int sum = 0;
#pragma omp target teams num_teams(1) map(sum)
  {
    int fills[9728], spills[10000];
#pragma omp parallel for
    for (int i = 0; i < 90; i++) {
      fills[i * 100] = spills[i * 100] = i;
    }
    sum = fills[sum + 500] + spills[sum + 500];
  }
  EXPECT_EQ(sum, 10);
}

static void thread_lends_its_local_under_critical(void) {
  int *box = NULL, got = 0, is_taken = 0;
#pragma omp target parallel num_threads(2) map(box, got, is_taken)
  {
    int own = 40 + omp_get_thread_num();
    for (int is_done = 0; !is_done;) {
#pragma omp critical
      {
        if (omp_get_thread_num() == 0) {
          box = &own;
        } else if (box != NULL) {
          got = *box;
          is_taken = 1;
        }
        is_done = is_taken;
      }
    }
  }
  EXPECT_EQ(got, 40);
}

static void length_turns_out_constant(void) {
  int sum = 0;
#pragma omp target map(sum)
  for (int round = 0, length = 3; round < 2; round++) {
    volatile int work[length];
    work[round] = 4;
#pragma omp parallel num_threads(2) reduction(+ : sum)
    sum += omp_get_thread_num() == 0 ? work[round] : 0;
  }
  EXPECT_EQ(sum, 8);
}

static void tasks_copy_is_aligned(void) {
  unsigned long bits = 0;
#pragma omp target map(bits)
  {
    struct {
      _Alignas(64) char first;
    } wide = {0};
#pragma omp taskloop firstprivate(wide) shared(bits) num_tasks(3)
    for (int i = 0; i < 3; i++) {
      const volatile unsigned long address = (unsigned long)&wide;
#pragma omp atomic
      bits |= address;
    }
  }
  EXPECT_EQ(bits % 64, 0);
}

static void firstprivate_complex(void) {
  float _Complex number = __builtin_complex(3.0f, 4.0f);
  float parts[2] = {0};
#pragma omp target map(parts)
  {
    number += 1;
#pragma omp parallel num_threads(2) firstprivate(number)
#pragma omp master
    {
      parts[0] = __real__ number;
      parts[1] = __imag__ number;
    }
  }
  EXPECT(parts[0] == 4 && parts[1] == 4);
}

static unsigned hash(unsigned n) {
  return n * 2654435761u >> 8;
}

// AMD's back end keeps the pair in two registers, and compares the index once for each.
static void conditional_store_to_a_pair(void) {
  for (unsigned seed = 0; seed < 8; seed++) {
    unsigned second = 0;
#pragma omp target map(second)
    {
      float pair[2];
      for (unsigned i = 0; i < 2; i++) {
        pair[i] = (float)(hash(seed * 3 + i * 5 + 1) % 256);
      }
      const unsigned n = hash(seed * 3 + 565);
      if (pair[n / 7 % 2] < (float)(n % 256)) {
        pair[n / 7 % 2] = (float)(n % 256);
      }
#pragma omp parallel
#pragma omp sections
      {
        second = (unsigned)pair[1];
      }
    }
    const unsigned n = hash(seed * 3 + 565), before = hash(seed * 3 + 6) % 256;
    EXPECT_EQ(second, n / 7 % 2 == 1 && before < n % 256 ? n % 256 : before);
  }
}

int main(int argc, char** argv) {
  CASE(variable_length_array_in_a_loop);
  CASE(variable_length_array_ends_with_its_scope);
  CASE(alloca_lasts_until_the_function_returns);
  CASE(large_private_array);
  CASE(large_and_variable_team_arrays);
  CASE(recursion);
  CASE(large_result);
  CASE(recursion_with_variable_length_arrays);
  CASE(thread_shows_its_local);
  CASE(thread_shows_its_local_through_a_call);
  CASE(thread_shows_its_parameter);
  CASE(barrier_after_an_allocation);
  CASE(team_arrays_fill_the_blocks_memory);
  CASE(thread_lends_its_local_under_critical);
  CASE(length_turns_out_constant);
  CASE(tasks_copy_is_aligned);
  CASE(firstprivate_complex);
  CASE(conditional_store_to_a_pair);
  return finish();
}
