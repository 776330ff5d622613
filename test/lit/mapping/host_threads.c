// Many host threads map and launch at once. OpenMP makes each map's counting and copying atomic.
// RUN: %cc %s -o %t && %run %t

#include <pthread.h>

#include "device_memory.h"

enum { THREADS = 8, N = 64 };

static void concurrent_maps_lose_no_update(void) {
  SKIP_ON_STOCK("lets a new mapping overtake the copy back of the last");
  int launches = (int)scaled(4000, 200);
  for (int round = 0; round < scaled(5, 2); round++) {
    int tally = 0;
#pragma omp parallel for num_threads(THREADS)
    for (int launch = 0; launch < launches; launch++) {
#pragma omp target map(tofrom : tally)
#pragma omp atomic
      tally += 3;
    }
    EXPECT_EQ(tally, 3 * launches);
    EXPECT(!present(&tally));
  }
}

// A thread that finds the table present must also find it uploaded.
static void a_shared_input_is_complete_for_every_reader(void) {
  int table[N];
  for (int round = 0; round < scaled(100, 6); round++) {
    count_from(round, table, N);
#pragma omp parallel num_threads(THREADS)
    {
      int last = -1;
#pragma omp target map(to : table) map(from : last)
      last = table[N - 1];
      EXPECT_EQ(last, round + N - 1);
    }
  }
  EXPECT(!present(table));
}

static void neighbouring_items_do_not_disturb_each_other(void) {
  char bytes[THREADS] = {0};
  int rounds = (int)scaled(100, 10);
#pragma omp parallel for num_threads(THREADS)
  for (int thread = 0; thread < THREADS; thread++) {
    char* mine = &bytes[thread];
    for (int round = 0; round < rounds; round++) {
#pragma omp target map(tofrom : mine[0 : 1])
      ++*mine;
    }
  }
  EXPECT_EACH(i, THREADS, bytes[i], rounds);
}

static void counts_stay_exact(void) {
  int x = 1;
#pragma omp target enter data map(to : x)
#pragma omp parallel num_threads(THREADS)
  for (int round = 0; round < 500; round++) {
#pragma omp target enter data map(to : x)
#pragma omp target exit data map(release : x)
  }
  EXPECT(present(&x));
#pragma omp target exit data map(release : x)
  EXPECT(!present(&x));
}

static void threads_attach_pointers_of_one_structure(void) {
  int rows[THREADS][4] = {{0}};
  struct {
    int* row;
  } slots[THREADS];
  for (int i = 0; i < THREADS; i++) {
    slots[i].row = rows[i];
  }
#pragma omp target data map(tofrom : slots)
  {
#pragma omp parallel for num_threads(THREADS)
    for (int i = 0; i < THREADS; i++) {
#pragma omp target enter data map(to : slots[i].row[0 : 4])
      EXPECT_EQ(peek_pointer(&slots[i].row), device_address(rows[i]));
#pragma omp target exit data map(release : slots[i].row[0 : 4])
    }
  }
  EXPECT_EACH(i, THREADS, slots[i].row, rows[i]);
}

static void* reduce_over_teams(void* number) {
  enum { kTerms = 1000 };
  long job = (long)number, total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int term = 1; term <= kTerms; term++) {
    total += term + job;
  }
  EXPECT_EQ(total, kTerms * (kTerms + 1) / 2 + job * kTerms);
  return NULL;
}

// A target region starts a new initial thread, so teams is legal whatever encloses it.
static void each_thread_launches_teams(void) {
  SKIP_ON_STOCK_CPU("runs on the calling thread");
  for (int threads = THREADS; threads >= 1; threads /= 2) {
#pragma omp parallel for num_threads(threads)
    for (long job = 0; job < scaled(24, 8); job++) {
      reduce_over_teams((void*)job);
    }
  }
}

static void a_region_starts_outside_any_parallel_region(void) {
  SKIP_ON_STOCK_CPU("runs on the calling thread");
#pragma omp parallel num_threads(3)
  {
    int level = -1, thread = -1, threads = -1;
#pragma omp target map(from : level, thread, threads)
    {
      level = omp_get_level();
      thread = omp_get_thread_num();
      threads = omp_get_num_threads();
    }
    EXPECT(level == 0 && thread == 0 && threads == 1);
  }
}

static void so_do_tasks_and_the_teams_of_the_host(void) {
  SKIP_ON_STOCK_CPU("runs on the calling thread");
#pragma omp parallel num_threads(3)
#pragma omp single
#pragma omp taskloop
  for (long job = 0; job < 4; job++) {
    reduce_over_teams((void*)job);
  }
  for (int teams = 1; teams <= 2; teams++) {
#pragma omp teams distribute num_teams(teams)
    for (long job = 0; job < 2; job++) {
      reduce_over_teams((void*)job);
    }
  }
}

static void so_do_threads_that_openmp_did_not_start(void) {
  for (int round = 0; round < 2; round++) {
    pthread_t threads[4];
    for (long i = 0; i < 4; i++) {
      EXPECT_EQ(pthread_create(&threads[i], NULL, reduce_over_teams, (void*)i), 0);
    }
    for (int i = 0; i < 4; i++) {
      pthread_join(threads[i], NULL);
    }
  }
}

static void concurrent_data_constructs_lose_no_update(void) {
  SKIP_ON_STOCK("lets a new mapping overtake the copy back of the last");
  int launches = (int)scaled(2000, 60), counts[2] = {0};
  struct {
    int* counts;
  } holder = {counts};
#pragma omp parallel for num_threads(THREADS)
  for (int launch = 0; launch < launches; launch++) {
#pragma omp target enter data map(to : holder, holder.counts[0 : 2])
#pragma omp target
#pragma omp atomic
    holder.counts[1]++;
#pragma omp target exit data map(from : holder, holder.counts[0 : 2])
  }
  EXPECT_EQ(counts[1], launches);
  EXPECT_EQ(holder.counts, counts);
  EXPECT(!present(counts) && !present(&holder));
}

static void a_region_has_a_task_and_controls_of_its_own(void) {
  SKIP_ON_STOCK_CPU("runs on the calling thread");
  int threads = omp_get_max_threads(), chunk_before, chunk_after, is_final = -1;
  omp_sched_t kind_before, kind_after;
  omp_get_schedule(&kind_before, &chunk_before);
#pragma omp target
  {
    omp_set_num_threads(threads + 3);
    omp_set_schedule(omp_sched_guided, 77);
  }
  omp_get_schedule(&kind_after, &chunk_after);
  EXPECT_EQ(omp_get_max_threads(), threads);
  EXPECT(kind_after == kind_before && chunk_after == chunk_before);

  SKIP_IF(has_feature("stock-runtime"), "stock's device runtime calls every task final");
#pragma omp task final(1) shared(is_final)
#pragma omp target map(from : is_final)
  is_final = omp_in_final();
#pragma omp taskwait
  EXPECT_EQ(is_final, 0);
}

int main(int argc, char** argv) {
  CASE(concurrent_maps_lose_no_update);
  CASE(a_shared_input_is_complete_for_every_reader);
  CASE(neighbouring_items_do_not_disturb_each_other);
  CASE(counts_stay_exact);
  CASE(threads_attach_pointers_of_one_structure);
  CASE(each_thread_launches_teams);
  CASE(a_region_starts_outside_any_parallel_region);
  CASE(so_do_tasks_and_the_teams_of_the_host);
  CASE(so_do_threads_that_openmp_did_not_start);
  CASE(concurrent_data_constructs_lose_no_update);
  CASE(a_region_has_a_task_and_controls_of_its_own);
  return finish();
}
