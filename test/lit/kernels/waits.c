// A thread can wait for its neighbour, though the two would be lanes of one wavefront.
// RUN: %cc %s -o %t && %run %t

#include "expect.h"
#include "inputs/pragma.h"

enum { kBins = 4, kSamples = 64 };

static void lock_for_each_bin(void) {
  int counts[kBins] = {0};
#pragma omp target map(counts)
  {
    omp_lock_t locks[kBins];
    for (int bin = 0; bin < kBins; bin++) {
      omp_init_lock(&locks[bin]);
    }
#pragma omp parallel for
    for (int i = 0; i < kSamples; i++) {
      omp_set_lock(&locks[i % kBins]);
      counts[i % kBins] += 1;
      omp_unset_lock(&locks[i % kBins]);
    }
  }
  EXPECT_EACH(i, kBins, counts[i], kSamples / kBins);
}

static void test_lock_beside_a_reduction(void) {
  int count = 0, sum = 0;
  omp_lock_t lock;
#pragma omp target data map(alloc : lock)
  {
#pragma omp target
    omp_init_lock(&lock);
#pragma omp target teams distribute parallel for num_teams(1) map(count) reduction(+ : sum)
    for (int i = 0; i < kSamples; i++) {
      while (!omp_test_lock(&lock)) {
      }
      count += 1;
      omp_unset_lock(&lock);
      sum += i;
    }
  }
  EXPECT_EQ(count, kSamples);
  EXPECT_EQ(sum, kSamples * (kSamples - 1) / 2);
}

// Either thread may be the one that waits.
#define EXPECT_MESSAGE(publish, look)                                                 \
  for (int producer = 0; producer < 2; producer++) {                                  \
    int ready = 0, message = 0, received = 0;                                         \
    OMP(target parallel num_threads(2) map(ready, message) reduction(+ : received)) { \
      if (omp_get_thread_num() == producer) {                                         \
        message = 42;                                                                 \
        OMP(flush)                                                                    \
        publish;                                                                      \
      } else {                                                                        \
        for (int seen = 0; !seen;) {                                                  \
          look;                                                                       \
        }                                                                             \
        OMP(flush)                                                                    \
        received = message;                                                           \
      }                                                                               \
    }                                                                                 \
    EXPECT_EQ(received, 42);                                                          \
  }

static void flag_by_atomic(void) {
  for (int producer = 0; producer < 2; producer++) {
    int ready = 0, message = 0, received = 0;
#pragma omp target parallel num_threads(2) map(ready, message, received)
    if (omp_get_thread_num() == producer) {
      message = 42;
#pragma omp atomic write release
      ready = 1;
    } else {
      for (int seen = 0; !seen;) {
#pragma omp atomic read acquire
        seen = ready;
      }
      received = message;
    }
    EXPECT_EQ(received, 42);
  }
}

static void flag_by_volatile(void) {
  EXPECT_MESSAGE(*(volatile int*)& ready = 1, seen = *(volatile int*)&ready);
}

static void flag_by_flush(void) {
  EXPECT_MESSAGE(ready = 1; OMP(flush), OMP(flush) seen = ready);
}

static void flag_by_critical(void) {
  EXPECT_MESSAGE(OMP(critical) ready = 1, OMP(critical) seen = ready);
}

static void loop_with_two_ways_in(void) {
  int turn = 0, rounds = 0, skips = 1;
#pragma omp target parallel num_threads(2) map(turn, rounds)
  {
    const int own = omp_get_num_threads() - 1 - omp_get_thread_num();
    if (skips) {
      goto look;
    }
    do {
      __atomic_store_n(&rounds, 1, __ATOMIC_RELAXED);
    look:
      __atomic_store_n(&rounds, 2, __ATOMIC_RELEASE);
    } while (__atomic_load_n(&turn, __ATOMIC_ACQUIRE) != own);
    __atomic_store_n(&turn, own + 1, __ATOMIC_RELEASE);
  }
  EXPECT_EQ(turn, 2);
}

// The lanes of a warp come to the critical regions in several groups at once.
static void critical_in_a_divided_warp(void) {
  int counts[7] = {0}, rounds = 256, step = 3;
#pragma omp target parallel num_threads(96) reduction(+ : counts)
#pragma omp for schedule(dynamic, step) nowait
  for (int i = 0; i < rounds; i++) {
#pragma omp taskgroup
    {
#pragma omp task shared(counts)
      {
#pragma omp critical
        counts[i % 7] += 1;
#pragma omp critical
        counts[(i + 1) % 7] += 1;
      }
#pragma omp task shared(counts)
      {
#pragma omp critical
        counts[(i + 2) % 7] += 1;
#pragma omp critical
        counts[(i + 3) % 7] += 1;
      }
    }
  }
  int total = 0;
  for (int i = 0; i < 7; i++) {
    total += counts[i];
  }
  EXPECT_EQ(total, 4 * rounds);
}

static void threads_pass_a_turn_backwards(void) {
  int turn = 0, threads = 0;
#pragma omp target parallel num_threads(6) map(turn, threads)
  {
    const int own = omp_get_num_threads() - 1 - omp_get_thread_num();
    while (__atomic_load_n(&turn, __ATOMIC_ACQUIRE) != own) {
    }
    threads = omp_get_num_threads();
    __atomic_store_n(&turn, own + 1, __ATOMIC_RELEASE);
  }
  EXPECT_EQ(turn, threads);
}

// The body runs once in each thread, and must exclude the others.
#define EXPECT_EXCLUSION(first_state, enter, leave)                \
  int state[2] = {first_state, 0}, count = 0, threads = 0;         \
  OMP(target parallel num_threads(4) map(state, count, threads)) { \
    enter;                                                         \
    count += 1;                                                    \
    threads = omp_get_num_threads();                               \
    leave;                                                         \
  }                                                                \
  EXPECT_EQ(count, threads)

static bool swap_if(int* word, int expected, int wanted) {
  return __atomic_compare_exchange_n(word, &expected, wanted, false, __ATOMIC_ACQUIRE,
                                     __ATOMIC_RELAXED);
}

static void lock_by_compare_and_swap(void) {
  EXPECT_EXCLUSION(0, while (!swap_if(state, 0, 1)){},
                   __atomic_store_n(state, 0, __ATOMIC_RELEASE));
}

static void take_ticket(int* state) {
  const int ticket = __atomic_fetch_add(&state[1], 1, __ATOMIC_RELAXED);
  while (__atomic_load_n(state, __ATOMIC_ACQUIRE) != ticket) {
  }
}

static void lock_by_ticket(void) {
  EXPECT_EXCLUSION(0, take_ticket(state), __atomic_fetch_add(state, 1, __ATOMIC_RELEASE));
}

static void take_permit(int* permits) {
  int seen;
  do {
    seen = __atomic_load_n(permits, __ATOMIC_RELAXED);
  } while (seen == 0 || !swap_if(permits, seen, seen - 1));
}

static void semaphore(void) {
  EXPECT_EXCLUSION(1, take_permit(state), __atomic_fetch_add(state, 1, __ATOMIC_RELEASE));
}

static void set_lock_bit(int* word) {
  int seen;
  do {
    seen = __atomic_load_n(word, __ATOMIC_RELAXED) & ~1;
  } while (!swap_if(word, seen, seen | 1));
}

static void lock_in_one_bit(void) {
  EXPECT_EXCLUSION(8, set_lock_bit(state), __atomic_fetch_and(state, ~1, __ATOMIC_RELEASE));
}

static void one_thread_polls_the_others(void) {
  int done[4] = {0}, threads = 0, sum = 0;
#pragma omp target parallel num_threads(4) map(done, threads, sum)
  if (omp_get_thread_num() == 0) {
    threads = omp_get_num_threads();
    for (int i = 1; i < threads;) {
      const int seen = __atomic_load_n(&done[i], __ATOMIC_ACQUIRE);
      sum += seen;
      i += seen != 0;
    }
  } else {
    __atomic_store_n(&done[omp_get_thread_num()], 5, __ATOMIC_RELEASE);
  }
  EXPECT_EQ(sum, 5 * (threads - 1));
}

static void thread_waits_for_all_flags(void) {
  int done[4] = {0}, threads = 0, arrived = 0;
#pragma omp target parallel num_threads(4) map(done, threads, arrived)
  if (omp_get_thread_num() == 0) {
    threads = omp_get_num_threads();
    while (arrived < threads - 1) {
      arrived = 0;
      for (int i = 1; i < threads; i++) {
        arrived += __atomic_load_n(&done[i], __ATOMIC_ACQUIRE);
      }
    }
  } else {
    __atomic_store_n(&done[omp_get_thread_num()], 1, __ATOMIC_RELEASE);
  }
  EXPECT_EQ(arrived, threads - 1);
}

static void each_waits_for_all_before_it(void) {
  int ready[8] = {0}, order[8], done = 0;
#pragma omp target parallel num_threads(8) map(ready, order, done)
  {
    const int self = omp_get_thread_num();
    for (int other = 0, is_ready; other < self; other += is_ready != 0) {
#pragma omp atomic read acquire
      is_ready = ready[other];
    }
    order[done++] = self;
#pragma omp atomic write release
    ready[self] = 1;
  }
  EXPECT(done > 1);
  EXPECT_EACH(i, done, order[i], i);
}

static void semaphore_by_adding_and_taking_back(void) {
  int users = 0, passed = 0;
#pragma omp target parallel num_threads(4) map(users, passed)
  {
    while (__atomic_fetch_add(&users, 1, __ATOMIC_RELAXED) >= 3) {
      __atomic_fetch_sub(&users, 1, __ATOMIC_RELAXED);
    }
    __atomic_fetch_add(&passed, 1, __ATOMIC_RELAXED);
    __atomic_fetch_sub(&users, 1, __ATOMIC_RELAXED);
  }
  EXPECT_EQ(passed, 4);
}

int main(int argc, char** argv) {
  CASE(lock_for_each_bin);
  CASE(test_lock_beside_a_reduction);
  CASE(flag_by_atomic);
  CASE(flag_by_volatile);
  CASE(flag_by_flush);
  CASE(flag_by_critical);
  CASE(loop_with_two_ways_in);
  CASE(critical_in_a_divided_warp);
  CASE(threads_pass_a_turn_backwards);
  CASE(lock_by_compare_and_swap);
  CASE(lock_by_ticket);
  CASE(semaphore);
  CASE(lock_in_one_bit);
  CASE(one_thread_polls_the_others);
  CASE(thread_waits_for_all_flags);
  CASE(each_waits_for_all_before_it);
  CASE(semaphore_by_adding_and_taking_back);
  return finish();
}
