// When storage is allocated, copied and freed: map types, their modifiers, and reference counts.
// RUN: %cc %s -o %t && %run %t
// RUN: %if cuda || (host && wrap-staging) %{ env GANTRY_IN_PLACE=always %run %t %}

#include "device_memory.h"

enum { N = 16 };

static void each_map_type_copies_its_own_way(void) {
  int to = 1, from = 2, both = 3, neither = 4;
#pragma omp target map(to : to) map(from : from) map(tofrom : both) map(alloc : neither)
  {
    from = to + 10;
    both += 10;
    to = neither = 99;
  }
  EXPECT_EQ(to, 1);
  EXPECT_EQ(from, 11);
  EXPECT_EQ(both, 13);
  EXPECT_EQ(neither, 4);
  EXPECT(!present(&to) && !present(&from) && !present(&both) && !present(&neither));
}

static void only_the_first_entry_and_last_exit_copy(void) {
  int x = 1;
#pragma omp target enter data map(to : x)
  x = 2;
#pragma omp target enter data map(to : x)
  EXPECT_EQ(peek(&x), 1);
  poke(&x, 3);
#pragma omp target exit data map(from : x)
  EXPECT_EQ(x, 2);
  EXPECT(present(&x));
#pragma omp target exit data map(from : x)
  EXPECT_EQ(x, 3);
  EXPECT(!present(&x));
}

static void an_enclosing_data_region_keeps_the_copy(void) {
  int x = 1;
#pragma omp target data map(tofrom : x)
  {
    x = 50;
#pragma omp target map(tofrom : x)
    x += 1;
    EXPECT_EQ(x, 50);
  }
  EXPECT_EQ(x, 2);
}

static void release_counts_down_and_delete_empties(void) {
  int x = 1;
  for (int i = 0; i < 4; i++) {
#pragma omp target enter data map(to : x)
  }
  poke(&x, 2);
#pragma omp target exit data map(release : x)
  EXPECT(present(&x));
#pragma omp target exit data map(delete : x)
  EXPECT(!present(&x));
  EXPECT_EQ(x, 1);
}

static void leaving_what_is_absent_does_nothing(void) {
  int x = 1;
#pragma omp target exit data map(from : x)
#pragma omp target exit data map(delete : x)
#pragma omp target enter data map(to : x)
  EXPECT_EQ(peek(&x), 1);
#pragma omp target exit data map(release : x)
  EXPECT(!present(&x));
}

static void a_data_region_survives_a_delete_inside(void) {
  int x = 1;
#pragma omp target data map(tofrom : x)
  {
    poke(&x, 2);
#pragma omp target exit data map(delete : x)
    EXPECT(!present(&x));
  }
  EXPECT_EQ(x, 1);
}

static void always_copies_whatever_the_count(void) {
  int x = 1;
#pragma omp target enter data map(alloc : x)
#pragma omp target enter data map(always, to : x)
  EXPECT_EQ(peek(&x), 1);
  x = 5;
#pragma omp target map(always, tofrom : x)
  x *= 2;
  EXPECT_EQ(x, 10);
  poke(&x, 11);
#pragma omp target exit data map(always, from : x)
  EXPECT_EQ(x, 11);
  EXPECT(present(&x));
#pragma omp target exit data map(release : x)
  EXPECT(!present(&x));
}

static void close_and_present_map_as_usual(void) {
  int x = 1;
#pragma omp target data map(close, tofrom : x)
  {
    x = 7;
#pragma omp target map(present, alloc : x)
    x += 1;
#pragma omp target enter data map(present, to : x)
#pragma omp target exit data map(present, from : x)
    EXPECT_EQ(x, 7);
#pragma omp target update from(present : x)
    EXPECT_EQ(x, 2);
  }
  EXPECT(!present(&x));
}

static void present_is_not_checked_at_the_end_of_a_region(void) {
  int x = 1;
#pragma omp target enter data map(to : x)
#pragma omp target data map(present, alloc : x)
  {
#pragma omp target exit data map(delete : x)
  }
  EXPECT(!present(&x));
}

static void hold_outlasts_delete_and_release(void) {
  int x = 1;
#pragma omp target data map(ompx_hold, tofrom : x)
  {
    poke(&x, 2);
#pragma omp target exit data map(from : x)
    EXPECT_EQ(x, 1);
#pragma omp target enter data map(to : x)
#pragma omp target exit data map(delete : x)
    EXPECT(present(&x));
#pragma omp target map(ompx_hold, tofrom : x)
    x += 10;
    EXPECT_EQ(x, 1);
  }
  EXPECT_EQ(x, 12);
  EXPECT(!present(&x));
}

static void the_ordinary_count_outlasts_hold(void) {
  int x = 1;
#pragma omp target data map(ompx_hold, tofrom : x)
  {
#pragma omp target enter data map(alloc : x)
    poke(&x, 2);
  }
  EXPECT_EQ(x, 1);
#pragma omp target exit data map(from : x)
  EXPECT_EQ(x, 2);
  EXPECT(!present(&x));
}

static void a_part_shares_the_count_of_its_whole(void) {
  int a[N];
  count_from(0, a, N);
#pragma omp target enter data map(to : a)
#pragma omp target enter data map(alloc : a[4 : 4])
  poke(&a[3], 103);
  poke(&a[4], 104);
#pragma omp target exit data map(release : a)
  EXPECT(present(&a[0]));
#pragma omp target exit data map(from : a[4 : 4])
  EXPECT_EQ(a[3], 3);
  EXPECT_EQ(a[4], 104);
  EXPECT(!present(&a[0]));
}

static void neighbouring_sections_are_separate(void) {
  int a[N];
  count_from(0, a, N);
#pragma omp target enter data map(to : a[4 : 4])
#pragma omp target enter data map(to : a[8 : 4])
  EXPECT_EACH(i, N, present(&a[i]), i >= 4 && i < 12);
#pragma omp target exit data map(release : a[4 : 4])
  EXPECT_EACH(i, N, present(&a[i]), i >= 8 && i < 12);
  EXPECT_EQ(peek(&a[8]), 8);
#pragma omp target exit data map(release : a[8 : 4])
}

static void a_section_keeps_the_arrays_indices(void) {
  int grid[4][N] = {{0}};
#pragma omp target map(tofrom : grid[2 : 1][0 : N])
  grid[2][5] = 25;
  EXPECT_EQ(grid[2][5], 25);
}

static void an_implicit_map_uses_the_part_that_is_present(void) {
  int a[N] = {0};
#pragma omp target data map(tofrom : a[6 : 2])
#pragma omp target
  a[7] = 70;
  EXPECT_EQ(a[7], 70);
  EXPECT(!present(&a[7]));
}

static void an_empty_section_allocates_nothing(void) {
  int a[N] = {0};
  int length = 0;
#pragma omp target enter data map(to : a[3 : length])
  EXPECT(!present(&a[3]));
}

static void a_false_if_clause_maps_nothing(void) {
  int x = 1;
#pragma omp target enter data map(to : x) if (x == 0)
  EXPECT(!present(&x));
#pragma omp target map(to : x) if (x == 0)
  x = omp_is_initial_device() ? 2 : 3;
  EXPECT_EQ(x, 2);
}

// Each region has its own increment, so recycled memory cannot hold the right answer by chance.
static void to_beside_from_is_tofrom(void) {
  SKIP_ON_STOCK("counts once for each clause, and loses a copy");
  int a[N];
  count_from(1000, a, N);
#pragma omp target map(to : a[0 : N]) map(from : a[0 : N])
  for (int i = 0; i < N; i++) {
    a[i] += 100;
  }
  EXPECT_EACH(i, N, a[i], 1100 + i);

  count_from(2000, a, N);
#pragma omp target map(from : a[0 : N]) map(to : a[0 : N])
  for (int i = 0; i < N; i++) {
    a[i] += 7000;
  }
  EXPECT_EACH(i, N, a[i], 9000 + i);
}

static void enter_three_times(int* values, int last) {
  for (int i = 0; i < 3; i++) {
#pragma omp target enter data map(to : values[0 : N])
  }
  poke(&values[N - 1], last);
}

static void from_beside_delete_copies_back(void) {
  SKIP_ON_STOCK("deletes before it copies");
  int a[N] = {0};
  enter_three_times(a, 100);
#pragma omp target exit data map(from : a[0 : N]) map(delete : a[0 : N])
  EXPECT_EQ(a[N - 1], 100);
  EXPECT(!present(a));

  enter_three_times(a, 200);
#pragma omp target exit data map(delete : a[0 : N]) map(from : a[0 : N])
  EXPECT_EQ(a[N - 1], 200);
  EXPECT(!present(a));
}

static void aliases_in_one_construct_count_once(void) {
  SKIP_ON_STOCK("counts once for each clause");
  int a[N] = {0};
  int *p = a, *q = a;
#pragma omp target enter data map(to : p[0 : N], q[0 : N])
#pragma omp target exit data map(release : p[0 : N])
  EXPECT(!present(a));

  enter_three_times(a, 300);
#pragma omp target exit data map(release : p[0 : N], q[0 : N])
#pragma omp target exit data map(release : p[0 : N], q[2 : 2])
  EXPECT(present(a));
#pragma omp target exit data map(from : p[0 : N]) map(release : q[0 : N])
  EXPECT_EQ(a[N - 1], 300);
  EXPECT(!present(a));
}

// As in axpy(x, x): the input and the output are one array.
static void aliased_input_and_output_are_both_copied(void) {
  SKIP_ON_STOCK("counts once for each clause, and loses a copy");
  int a[N];
  count_from(400, a, N);
  int *in = a, *out = a;
#pragma omp target map(from : out[0 : N]) map(to : in[0 : N])
  for (int i = 0; i < N; i++) {
    out[i] = 2 * in[i];
  }
  EXPECT_EACH(i, N, a[i], 2 * (400 + i));
}

static void many_mappings_come_and_go_in_any_order(void) {
  enum { kCount = 509 };  // a prime, so each stride visits every item
  static int items[2 * kCount];
  count_from(0, items, 2 * kCount);
  for (int i = 0; i < kCount; i++) {
#pragma omp target enter data map(to : items[2 * (i * 101 % kCount) : 1])
  }
  EXPECT_EACH(i, 2 * kCount, present(&items[i]), i % 2 == 0);
  memset(items, 0, sizeof items);
  for (int i = 0; i < kCount; i++) {
#pragma omp target exit data map(from : items[2 * (i * 37 % kCount) : 1])
  }
  EXPECT_EACH(i, 2 * kCount, items[i], i % 2 == 0 ? i : 0);
  EXPECT_EACH(i, 2 * kCount, present(&items[i]), false);
}

static void a_copy_may_be_asked_for_a_part_only(void) {
  SKIP_ON_STOCK("counts once for each clause, and loses a copy");
  int a[N];
  count_from(500, a, N);
  int *whole = a, *part = &a[4];
#pragma omp target data map(from : part[0 : 2]) map(alloc : whole[0 : N]) map(to : a[8 : 2])
  {
    EXPECT_EQ(peek(&a[9]), 509);
    poke(&a[5], 5);
    poke(&a[6], 6);
  }
  EXPECT(a[5] == 5 && a[6] == 506);

  enter_three_times(a, 600);
  part = &a[N - 1];
  poke(a, 0);
#pragma omp target exit data map(delete : whole[0 : 0]) map(from : part[0 : 1])
  EXPECT(a[N - 1] == 600 && a[0] == 500);
  EXPECT(!present(a));
}

static void always_beside_another_clause_counts_once(void) {
  SKIP_ON_STOCK("counts once for each clause");
  int x = 1;
  int* alias = &x;
#pragma omp target enter data map(to : x)
  x = 2;
#pragma omp target enter data map(alloc : alias[0 : 1]) map(always, to : x)
  EXPECT_EQ(peek(&x), 2);
  poke(&x, 3);
#pragma omp target exit data map(release : alias[0 : 1]) map(always, from : x)
  EXPECT(x == 3 && present(&x));
#pragma omp target exit data map(release : x)
  EXPECT(!present(&x));
}

int main(int argc, char** argv) {
  CASE(each_map_type_copies_its_own_way);
  CASE(only_the_first_entry_and_last_exit_copy);
  CASE(an_enclosing_data_region_keeps_the_copy);
  CASE(release_counts_down_and_delete_empties);
  CASE(leaving_what_is_absent_does_nothing);
  CASE(a_data_region_survives_a_delete_inside);
  CASE(always_copies_whatever_the_count);
  CASE(close_and_present_map_as_usual);
  CASE(present_is_not_checked_at_the_end_of_a_region);
  CASE(hold_outlasts_delete_and_release);
  CASE(the_ordinary_count_outlasts_hold);
  CASE(a_part_shares_the_count_of_its_whole);
  CASE(neighbouring_sections_are_separate);
  CASE(a_section_keeps_the_arrays_indices);
  CASE(an_implicit_map_uses_the_part_that_is_present);
  CASE(an_empty_section_allocates_nothing);
  CASE(a_false_if_clause_maps_nothing);
  CASE(to_beside_from_is_tofrom);
  CASE(from_beside_delete_copies_back);
  CASE(aliases_in_one_construct_count_once);
  CASE(aliased_input_and_output_are_both_copied);
  CASE(many_mappings_come_and_go_in_any_order);
  CASE(a_copy_may_be_asked_for_a_part_only);
  CASE(always_beside_another_clause_counts_once);
  return finish();
}
