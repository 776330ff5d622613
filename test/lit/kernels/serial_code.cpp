// The code round a kernel's parallel regions runs once for each team, and shares its variables with
// them, wherever those regions stand.
// RUN: %cxx %s %S/inputs/fill_in_parallel.cpp -o %t
// RUN: %run %t | FileCheck %s
// RUN: %cxx -g %s %S/inputs/fill_in_parallel.cpp -o %t.g
// RUN: %run %t.g | FileCheck %s
// RUN: env STOP=1 not --crash %run %t serial_code_stops_the_program 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STOP

#include <cassert>

#include "expect.h"

enum { kCount = 40, kTeams = 3, kSum = kCount * (kCount - 1) / 2 };

void fill_in_parallel(int* values, int count, int base);

static void regions_write_the_teams_variables() {
  int first = 7, own = 0, got[kTeams] = {}, teams = 0;
#pragma omp target map(got, teams)
#pragma omp teams num_teams(kTeams) firstprivate(first) private(own)
  {
    own = omp_get_team_num();
#pragma omp parallel for
    for (int i = 0; i < kCount; i++) {
#pragma omp atomic
      first += i;
      if (i == kCount - 1) {
        own += 100;
      }
    }
    got[omp_get_team_num()] = first + own;
    if (omp_get_team_num() == 0) {
      teams = omp_get_num_teams();
    }
  }
  EXPECT_EACH(i, teams, got[i], 107 + kSum + i);
}

static void combined_loop_shares_a_firstprivate() {
  int counter = 0, tickets[kCount] = {};
#pragma omp target map(tickets)
#pragma omp teams num_teams(1) firstprivate(counter)
#pragma omp distribute parallel for
  for (int i = 0; i < kCount; i++) {
    tickets[__atomic_fetch_add(&counter, 1, __ATOMIC_RELAXED)] += 1;
  }
  EXPECT_EACH(i, kCount, tickets[i], 1);
}

struct Block {
  int values[9];
};

__attribute__((noinline)) static Block next_block(int* calls) {
  Block block;
  for (int i = 0; i < 9; i++) {
    block.values[i] = *calls * 10 + i;
  }
  ++*calls;
  return block;
}

// CHECK-LABEL: case effects_between_regions
// CHECK-NEXT: round 0
// CHECK-NEXT: round 1
// CHECK-NEXT: case
static void effects_between_regions() {
  int values[kCount] = {}, calls = 0, tickets = 0, steps = 0;
#pragma omp target map(values, calls, tickets, steps)
  for (int round = 0; round < 2; round++) {
    const Block block = next_block(&calls);
    const int ticket = __atomic_fetch_add(&tickets, 5, __ATOMIC_RELAXED);
    int length = 0;
    for (; values[length] < 1000 && length < 7; length++) {
      values[length] += 1;
      steps += length;
    }
    printf("round %d\n", round);
    if (calls > 2) {
      abort();
    }
#pragma omp parallel for
    for (int i = 0; i < kCount; i++) {
      values[i] += block.values[i % 9] + ticket + length;
    }
  }
  EXPECT_EACH(i, kCount, values[i], 2 * (i % 9) + 29 + (i < 7 ? 2 : 0));
  EXPECT_EQ(calls, 2);
  EXPECT_EQ(tickets, 10);
  EXPECT_EQ(steps, 42);
}

__attribute__((noinline)) static Block block_with(int at, int value) {
  Block block = {};
  block.values[at] = value;
  return block;
}

static void region_reads_a_result() {
  int got[9] = {}, at = 8;
#pragma omp target map(got)
  {
    const Block block = block_with(at, 7);
#pragma omp parallel for
    for (int i = 0; i < 9; i++) {
      got[i] = block.values[i];
    }
  }
  EXPECT_EACH(i, 9, got[i], i == 8 ? 7 : 0);
}

static void serial_code_branches_on_what_it_changes() {
  int left = 5, values[kCount] = {};
#pragma omp target map(left, values)
  while (left > 0) {
    switch (left-- % 3) {
      case 0:
        values[0] += 100;
        break;
      case 1:
        continue;
      default:
#pragma omp parallel for
        for (int i = 0; i < kCount; i++) {
          values[i] += left;
        }
    }
  }
  EXPECT_EACH(i, kCount, values[i], i == 0 ? 105 : 5);
}

__attribute__((noinline)) static Block doubled(Block block) {
  Block result;
#pragma omp parallel for
  for (int i = 0; i < 9; i++) {
    result.values[i] = 2 * block.values[i];
  }
  return result;
}

static void region_uses_a_parameter_and_a_result() {
  Block block = {{0, 1, 2, 3, 4, 5, 6, 7, 8}};
#pragma omp target map(block)
  block = doubled(doubled(block));
  EXPECT_EACH(i, 9, block.values[i], 4 * i);
}

static int sum_at_each_depth(int depth) {
  int sum = depth;
  const int below = depth > 0 ? sum_at_each_depth(depth - 1) : 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < kCount; i++) {
    sum += i;
  }
  return sum + below;
}

static void region_in_a_recursive_function() {
  int sum = 0, depth = 3;
#pragma omp target map(sum)
  sum = sum_at_each_depth(depth);
  EXPECT_EQ(sum, 4 * kSum + 6);
}

#pragma omp begin declare target
struct Filler {
  virtual void fill(int* values) const { values[0] = -1; }
};

struct ParallelFiller : Filler {
  void fill(int* values) const override {
#pragma omp parallel for
    for (int i = 0; i < kCount; i++) {
      values[i] = base + i;
    }
  }
  int base = 3;
};
#pragma omp end declare target

static void region_in_a_virtual_function() {
  int sum = 0;
  bool in_parallel = true;
#pragma omp target map(sum)
  {
    int values[kCount] = {};
    const Filler plain;
    const ParallelFiller parallel;
    const Filler* volatile filler = in_parallel ? &parallel : &plain;
    filler->fill(values);
    for (int value : values) {
      sum += value;
    }
  }
  EXPECT_EQ(sum, kSum + 3 * kCount);
}

static void region_in_another_file() {
  int last = 0, rows[4][kCount] = {};
#pragma omp target map(last, rows)
  {
    int values[kCount];
    fill_in_parallel(values, kCount, 5);
    last = values[kCount - 1];
#pragma omp parallel for
    for (int row = 0; row < 4; row++) {
      fill_in_parallel(rows[row], kCount, row * kCount);
    }
  }
  EXPECT_EQ(last, kCount + 4);
  EXPECT_EACH(i, 4 * kCount, rows[i / kCount][i % kCount], i);
}

static void region_in_a_task() {
  int sum = 0;
#pragma omp target map(sum)
  {
    int base = 2, local = 0;
#pragma omp task firstprivate(base) shared(local)
#pragma omp parallel for reduction(+ : local)
    for (int i = 0; i < kCount; i++) {
      local += base + i;
    }
#pragma omp taskwait
    sum = local;
  }
  EXPECT_EQ(sum, kSum + 2 * kCount);
}

static void loop_with_several_ways_out() {
  int values[kCount] = {}, stop = 6, limit = 9;
#pragma omp target map(values)
  for (int round = 0; round < 3; round++) {
    double found = -1;
    for (int i = 0; i < limit; i++) {
      values[i] += 1;
      if (i == stop + 2 * round) {
        found = i;
        break;
      }
      if (values[i] == 17) {
        goto next_round;
      }
    }
#pragma omp parallel for
    for (int i = 0; i < kCount; i++) {
      values[i] += static_cast<int>(found);
    }
  next_round:;
  }
  EXPECT_EACH(i, kCount, values[i], i == 0 ? 17 : i <= 6 ? 16 : i <= 8 ? 15 : 14);
}

static void worksharing_in_serial_code() {
  int values[kCount] = {}, sum = 0, once = 0;
#pragma omp target map(values, sum, once)
  {
#pragma omp for
    for (int i = 0; i < kCount; i++) {
      sum += i;
      values[i] += 1;
    }
#pragma omp single
    once += 1;
#pragma omp critical
    once += 2;
#pragma omp parallel for
    for (int i = 0; i < kCount; i++) {
      values[i] += sum + once;
    }
#pragma omp sections
    {
      once += 4;
#pragma omp section
      once += 8;
    }
  }
  EXPECT_EACH(i, kCount, values[i], kSum + 4);
  EXPECT_EQ(once, 15);
}

static void regions_of_one_thread() {
  int left = 6, rounds = 0, threads = 0;
#pragma omp target map(left, rounds, threads)
  while (left > 0) {
#pragma omp parallel if (left % 2 == 0) num_threads(left / 3 + 1)
#pragma omp master
    {
      threads += left % 2 * omp_get_num_threads();
      left -= 1;
    }
    rounds += 1;
  }
  EXPECT_EQ(rounds, 6);
  EXPECT_EQ(threads, 3);
}

struct Counted {
  explicit Counted(int* counts) : counts(counts) {}
  Counted(const Counted& other) : counts(other.counts) {
    __atomic_fetch_add(&counts[0], 1, __ATOMIC_RELAXED);
  }
  ~Counted() { __atomic_fetch_add(&counts[1], 1, __ATOMIC_RELAXED); }
  int* counts;
};

static void objects_are_made_once_for_each_owner() {
  int counts[2] = {}, threads = 0;
#pragma omp target map(counts, threads)
  {
    const Counted original(counts);
#pragma omp parallel firstprivate(original)
    __atomic_fetch_add(&threads, 1, __ATOMIC_RELAXED);
  }
  EXPECT_EQ(counts[0], threads);
  EXPECT_EQ(counts[1], threads + 1);
}

// STOP: stop == 0
// STOP-NOT: stop == 0
static void serial_code_stops_the_program() {
  int stop = getenv("STOP") != nullptr, values[kCount] = {};
#pragma omp target map(values)
  for (int round = 0; round < 2; round++) {
#pragma omp parallel for
    for (int i = 0; i < kCount; i++) {
      values[i] += 1;
    }
    assert(stop == 0);
  }
  EXPECT_EACH(i, kCount, values[i], 2);
}

__attribute__((noinline)) static int last_of(Block block) {
  return block.values[8];
}

__attribute__((noinline)) static int double_a_result(int at) {
  Block block = block_with(at, 7);
#pragma omp parallel for
  for (int i = 0; i < 9; i++) {
    block.values[i] *= 2;
  }
  return last_of(block);
}

static void function_shares_a_result_and_passes_it_on() {
  int got = 0, at = 8;
#pragma omp target map(got)
  got = double_a_result(at);
  EXPECT_EQ(got, 14);
}

static void region_reads_through_a_pointer_to_either_local() {
  int got[2] = {}, choice = 1;
#pragma omp target map(got)
  {
    int first[2] = {1, 2}, second[2] = {3, 4};
    int* chosen = choice == 0 ? first : second;
    first[choice] += 10;
    chosen[choice] += 20;
#pragma omp parallel for
    for (int i = 0; i < 2; i++) {
      got[i] = second[i];
    }
    got[0] += first[1];
  }
  EXPECT_EQ(got[0], 15);
  EXPECT_EQ(got[1], 24);
}

static void one_thread_copies_to_the_others() {
  int wrong = 0;
#pragma omp target parallel num_threads(70) reduction(+ : wrong)
  {
    Block block = {};
#pragma omp single copyprivate(block)
    block.values[8] = 5;
    wrong += block.values[8] != 5;
  }
  EXPECT_EQ(wrong, 0);
}

static void address_in_a_local_is_found_between_effects() {
  int choices[2] = {3, 1}, log[2], seen[8];
  int *choice = choices, *logged = log;
#pragma omp target map(choice[ : 2], logged[ : 2], seen)
  {
    int table[8] = {};
    logged[0] = 1;
    const int place = choice[0];
    logged[1] = table[place];
    if (choice[1] != 0) {
      table[place] = 77;
    }
#pragma omp parallel for num_threads(8)
    for (int i = 0; i < 8; i++) {
      seen[i] = table[i];
    }
  }
  EXPECT_EACH(i, 8, seen[i], i == 3 ? 77 : 0);
}

static void address_in_a_local_is_found_by_a_loop() {
  int text[8] = {1, 2, 3, 0, 5, 6, 7, 8}, doubled[8], seen[8];
#pragma omp target map(text, doubled, seen)
  {
    int copy[8];
    memcpy(copy, text, sizeof copy);
    int* end = copy;
    for (int* to = doubled; *end != 0; end++) {
      *to++ = 2 * *end;
    }
    *end = 4;
#pragma omp parallel for num_threads(8)
    for (int i = 0; i < 8; i++) {
      seen[i] = copy[i];
    }
  }
  EXPECT_EACH(i, 8, seen[i], i + 1);
}

int main(int argc, char** argv) {
  CASE(regions_write_the_teams_variables);
  CASE(combined_loop_shares_a_firstprivate);
  CASE(effects_between_regions);
  CASE(serial_code_branches_on_what_it_changes);
  CASE(region_uses_a_parameter_and_a_result);
  CASE(region_in_a_recursive_function);
  CASE(region_in_a_virtual_function);
  CASE(region_in_another_file);
  CASE(region_in_a_task);
  CASE(loop_with_several_ways_out);
  CASE(worksharing_in_serial_code);
  CASE(regions_of_one_thread);
  CASE(objects_are_made_once_for_each_owner);
  CASE(serial_code_stops_the_program);
  CASE(region_reads_a_result);
  CASE(function_shares_a_result_and_passes_it_on);
  CASE(region_reads_through_a_pointer_to_either_local);
  CASE(one_thread_copies_to_the_others);
  CASE(address_in_a_local_is_found_between_effects);
  CASE(address_in_a_local_is_found_by_a_loop);
  return finish();
}
