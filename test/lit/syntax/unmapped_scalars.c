// A scalar that no clause names is shared within its region, and the host's stays as it was.
// RUN: %cc -fopenmp-version=51 %s -o %t && %run %t
// RUN: %cc -fopenmp-version=51 -g %s -o %t && %run %t
// UNSUPPORTED: stock-runtime

#include "../kernels/inputs/pragma.h"
#include "expect.h"

enum { kCount = 100, kFirst = 5 };

#define EXPECT_TICKETS(directive, guard)         \
  {                                              \
    int next = kFirst, taken[kCount] = {0};      \
    directive for (int i = 0; i < kCount; i++) { \
      int ticket;                                \
      OMP(guard)                                 \
      ticket = next++;                           \
      taken[ticket - kFirst] = 1;                \
    }                                            \
    EXPECT_EACH(i, kCount, taken[i], 1);         \
    EXPECT_EQ(next, kFirst);                     \
  }

static void counters(void) {
  EXPECT_TICKETS(OMP(target teams distribute parallel for num_teams(2)), atomic capture)
  EXPECT_TICKETS(OMP(target) OMP(teams distribute num_teams(2)), atomic capture)
  EXPECT_TICKETS(OMP(target parallel for thread_limit(4)), critical)
  EXPECT_TICKETS(OMP(target parallel for num_threads(4) shared(next)), atomic capture)
  EXPECT_TICKETS(OMP(target teams distribute num_teams(2) shared(next)), atomic capture)
  EXPECT_TICKETS(OMP(target firstprivate(next)) OMP(teams distribute num_teams(2)), atomic capture)
}

static void a_pointer(void) {
  int cells[kCount] = {0}, *next = cells;
#pragma omp target parallel for map(cells) num_threads(4) nowait
  for (int i = 0; i < kCount; i++) {
#pragma omp critical
    *next++ = 1;
  }
#pragma omp taskwait
  EXPECT_EACH(i, kCount, cells[i], 1);
  EXPECT(next == cells);
}

static void deferred_regions_keep_their_values(void) {
  int next = 0, most[3] = {0};
  omp_event_handle_t start;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task detach(start) depend(out : most)
    {
    }
    for (int run = 0; run < 3; run++) {
      next = 1000 * run;
#pragma omp target parallel num_threads(2) map(most) depend(inout : most) nowait
      {
#pragma omp single
        next += 1;
#pragma omp critical
        most[run] = next;
      }
    }
    next = -1;
    omp_fulfill_event(start);
  }
  EXPECT_EACH(run, 3, most[run], 1000 * run + 1);
}

static void an_array(void) {
  int next[2] = {0, kCount / 2}, taken[kCount] = {0};
#pragma omp target firstprivate(next)
#pragma omp teams distribute num_teams(2)
  for (int i = 0; i < kCount; i++) {
    int ticket;
#pragma omp atomic capture
    ticket = next[i % 2]++;
    taken[ticket] = 1;
  }
  EXPECT_EACH(i, kCount, taken[i], 1);
  EXPECT_EQ(next[0], 0);
}

static void on_the_host_and_on_the_device(void) {
  for (int offloads = 0; offloads < 2; offloads++) {
    EXPECT_TICKETS(OMP(target parallel for if (target : offloads) num_threads(2)), atomic capture)
  }
}

static void a_present_copy_is_left_alone(void) {
  int next = 0, most = 0;
#pragma omp target data map(next)
  {
    next = kFirst;
#pragma omp target parallel for reduction(max : most)
    for (int i = 0; i < kCount; i++) {
      int ticket;
#pragma omp atomic capture
      ticket = ++next;
      most = ticket > most ? ticket : most;
    }
  }
  EXPECT_EQ(most, kFirst + kCount);
  EXPECT_EQ(next, 0);
}

static void one_thread_tells_the_others(void) {
  int told = 0, sum = 0, got[kCount];
#pragma omp target parallel num_threads(3) map(from : got)
  {
#pragma omp single
    told = 1000;
#pragma omp for reduction(+ : sum)
    for (int i = 0; i < kCount; i++) {
      sum += 1;
    }
#pragma omp for
    for (int i = 0; i < kCount; i++) {
      got[i] = told + sum;
    }
  }
  EXPECT_EACH(i, kCount, got[i], 1000 + kCount);
}

static void a_barrier_carries_a_plain_store(void) {
  int told = 0, filled = 0, got[3] = {0}, threads = 0;
#pragma omp target parallel num_threads(3) map(got, threads)
  {
    int* place = &filled;
    if (omp_get_thread_num() == 0) {
      told = 1000;
      *place = 20;
      threads = omp_get_num_threads();
    }
#pragma omp barrier
    got[omp_get_thread_num()] = told + *place;
  }
  EXPECT_EACH(i, threads, got[i], 1020);
}

static void threads_take_turns(void) {
  int last = 0, got = 0, threads = 0;
#pragma omp target parallel num_threads(3) map(got, threads)
  {
    for (int turn = 0; turn < omp_get_num_threads(); turn++) {
      if (turn == omp_get_thread_num()) {
        last = 10 + turn;
      }
#pragma omp barrier
    }
    if (omp_get_thread_num() == 0) {
      got = last;
      threads = omp_get_num_threads();
    }
  }
  EXPECT_EQ(got, 10 + threads - 1);
}

static void builtins_and_locks(void) {
  int by_builtin = 0, by_sync = 0, by_lock = 0, taken[kCount] = {0};
  omp_lock_t lock;
#pragma omp target data map(alloc : lock)
  {
#pragma omp target
    omp_init_lock(&lock);
#pragma omp target parallel for map(taken) num_threads(4)
    for (int i = 0; i < kCount; i++) {
      const int first = __atomic_fetch_add(&by_builtin, 1, __ATOMIC_RELAXED);
      const int second = __sync_fetch_and_add(&by_sync, 1);
      omp_set_lock(&lock);
      taken[first] += 1;
      taken[second] += 10;
      taken[by_lock++] += 100;
      omp_unset_lock(&lock);
    }
  }
  EXPECT_EACH(i, kCount, taken[i], 111);
}

static void meet(void) {
#pragma omp barrier
}

static void a_function_has_the_barrier(void) {
  int told = 0, least = 1000;
#pragma omp target parallel num_threads(3) reduction(min : least)
  {
#pragma omp masked
    told = 7;
    meet();
    least = told;
  }
  EXPECT_EQ(least, 7);
}

static int twice(int value) {
  return 2 * value;
}

static void halve(int value, int* half) {
  *half = value / 2;
}

// OpenMP calls these races, but programs are written so. `nowait` refuses what teams share.
static void a_temporary_stays_private(void) {
  int j = 0, sum = 0, got[kCount];
#pragma omp target teams distribute parallel for map(from : got)
  for (int i = 0; i < kCount; i++) {
    for (j = 0, sum = 0; j < i; j++) {
      sum += j;
#pragma omp flush
    }
    got[i] = sum;
  }
  EXPECT_EACH(i, kCount, got[i], i * (i - 1) / 2);
}

static void temporaries_beside_calls_and_locks(void) {
  int doubled = 0, half = 0, sign = 0, j = 0, total = 0, got[kCount];
#pragma omp target teams distribute parallel for map(from : got) nowait
  for (int i = 0; i < kCount; i++) {
    doubled = twice(i);
    halve(doubled, &half);
    got[i] = twice(half) + doubled;
  }
#pragma omp taskwait
  EXPECT_EACH(i, kCount, got[i], 4 * i);
#pragma omp target parallel for map(total) nowait
  for (int i = 0; i < kCount; i++) {
    if (i % 2 == 0) {
      sign = 1;
    } else {
      sign = -1;
    }
    for (j = 0; j < 3; j++) {
#pragma omp critical
      total += sign * i * j;
    }
  }
#pragma omp taskwait
  EXPECT_EQ(total, -3 * kCount / 2);
}

static void a_temporary_beside_a_reduction(void) {
  int doubled = 0, sum = 0;
#pragma omp target parallel num_threads(3) map(sum)
#pragma omp for reduction(+ : sum)
  for (int i = 0; i < kCount; i++) {
    doubled = twice(i);
    sum += twice(i) + doubled;
  }
  EXPECT_EQ(sum, 2 * kCount * (kCount - 1));
}

static void a_sum_for_each_team(void) {
  int sum = 0, got[8];
#pragma omp target teams distribute map(from : got) nowait
  for (int row = 0; row < 8; row++) {
    sum = 0;
#pragma omp parallel for
    for (int i = 0; i < kCount; i++) {
#pragma omp atomic
      sum += row;
    }
    got[row] = sum;
  }
#pragma omp taskwait
  EXPECT_EACH(row, 8, got[row], row * kCount);
}

int main(int argc, char** argv) {
  CASE(counters);
  CASE(a_pointer);
  CASE(deferred_regions_keep_their_values);
  CASE(an_array);
  CASE(on_the_host_and_on_the_device);
  CASE(a_present_copy_is_left_alone);
  CASE(one_thread_tells_the_others);
  CASE(a_barrier_carries_a_plain_store);
  CASE(threads_take_turns);
  CASE(a_function_has_the_barrier);
  CASE(builtins_and_locks);
  CASE(a_temporary_stays_private);
  CASE(temporaries_beside_calls_and_locks);
  CASE(a_temporary_beside_a_reduction);
  CASE(a_sum_for_each_team);
  return finish();
}
