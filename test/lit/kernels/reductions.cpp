// Reductions of items of any size and type, in each kind of kernel.
// RUN: %cxx %s -o %t -latomic && %run %t

#include <initializer_list>

#include "expect.h"

constexpr int kCount = 150;

template <class T, int N>
static void add_term(T (&sums)[N], int i) {
  sums[i % N] += T(i % 5 + 1);
  sums[N - 1] += T(1);
}

// The bytes on either side make the array misaligned, and must stay as they are.
template <class T, int N>
static void array_of(int teams, int threads) {
  unsigned char before = 1, after = 2;
  T sums[N] = {}, wanted[N] = {};
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(threads) \
    reduction(| : before) reduction(+ : sums) reduction(| : after)
  for (int i = 0; i < kCount; i++) {
    add_term(sums, i);
    before |= 4;
    after |= 8;
  }
  for (int i = 0; i < kCount; i++) {
    add_term(wanted, i);
  }
  EXPECT_EACH(i, N, sums[i], wanted[i]);
  EXPECT_EQ(before, 5);
  EXPECT_EQ(after, 10);
}

static void arrays_of_odd_sizes() {
  for (int threads : {1, 5, 70}) {
    array_of<unsigned char, 3>(3, threads);
    array_of<unsigned char, 67>(3, threads);
    array_of<int, 25>(3, threads);
  }
}

static void four_thousand_elements() {
  array_of<int, 4000>(2, scaled(64, 3));
}

static void complex_beside_a_byte() {
  _Complex double sum = 1;
  char most = 0;
#pragma omp target teams distribute parallel for num_teams(3) reduction(max : most) \
    reduction(+ : sum)
  for (int i = 0; i < kCount; i++) {
    sum += __builtin_complex(1.0, 1.0 * i);
    most = i % 100 > most ? i % 100 : most;
  }
  EXPECT_EQ(__real__ sum, kCount + 1);
  EXPECT_EQ(__imag__ sum, kCount * (kCount - 1) / 2);
  EXPECT_EQ(most, 99);
}

static void arrays_of_bool() {
  bool any[3] = {}, all[2] = {true, true}, odd[2] = {}, sum[2] = {};
#pragma omp target teams distribute parallel for num_teams(2) reduction(|| : any) \
    reduction(& : all) reduction(^ : odd) reduction(+ : sum)
  for (int i = 0; i < kCount; i++) {
    any[i % 3] = any[i % 3] || i == 7;
    all[i % 2] &= i != 8;
    odd[i % 2] ^= i < 3;
    sum[i % 2] += i % 2;
  }
  EXPECT_EACH(i, 3, any[i], i == 1);
  EXPECT_EACH(i, 2, all[i] + 2 * odd[i] + 4 * sum[i], 7 * i);
}

static void in_each_kind_of_kernel() {
  short wanted[3] = {}, serial[3] = {}, split[3] = {}, generic[3] = {};
  for (int i = 0; i < kCount; i++) {
    add_term(wanted, i);
  }
#pragma omp target teams distribute num_teams(7) reduction(+ : serial)
  for (int i = 0; i < kCount; i++) {
    add_term(serial, i);
  }
#pragma omp target teams distribute num_teams(3) thread_limit(5) reduction(+ : split)
  for (int i = 0; i < kCount; i += 10) {
#pragma omp parallel for reduction(+ : split)
    for (int j = 0; j < 10; j++) {
      add_term(split, i + j);
    }
  }
#pragma omp target teams distribute num_teams(3) reduction(+ : generic)
  for (int i = 0; i < kCount; i += 10) {
    omp_set_num_threads(3);
#pragma omp parallel for reduction(+ : generic)
    for (int j = 0; j < 10; j++) {
      add_term(generic, i + j);
    }
  }
  EXPECT_EACH(i, 3, serial[i], wanted[i]);
  EXPECT_EACH(i, 3, split[i], wanted[i]);
  EXPECT_EACH(i, 3, generic[i], wanted[i]);
}

struct OnHeap {
  OnHeap() = default;
  OnHeap(const OnHeap&) = delete;
  ~OnHeap() { delete value; }
  long* value = new long(0);
};

struct PointsIntoItself {
  PointsIntoItself() = default;
  PointsIntoItself(const PointsIntoItself&) = delete;
  long storage = 0;
  long* value = &storage;
};

template <class Item>
static void class_with_a_pointer() {
#pragma omp declare reduction(add:Item : * omp_out.value += *omp_in.value)
  long total = 0;
#pragma omp target teams num_teams(1) thread_limit(37) map(total)
  {
    Item sum;
#pragma omp parallel for reduction(add : sum)
    for (int i = 0; i < kCount; i++) {
      *sum.value += i;
    }
    total = *sum.value;
  }
  EXPECT_EQ(total, kCount * (kCount - 1) / 2);
}

static void class_across_teams() {
  struct Best {
    const int* where;
    int value;
  };
#pragma omp declare reduction(best:Best : omp_out =                                \
                                  omp_in.value > omp_out.value ? omp_in : omp_out) \
    initializer(omp_priv = Best{nullptr, -1})
  Best best = {nullptr, -1};
#pragma omp target teams distribute parallel for num_teams(5) thread_limit(9) reduction(best : best)
  for (int i = 0; i < kCount; i++) {
    best.value = i % 101 > best.value ? i % 101 : best.value;
  }
  EXPECT_EQ(best.value, 100);
}

static void one_after_another_in_a_region() {
  int first = 0, line[9] = {}, length = 5;
  bool all = true;
#pragma omp target parallel num_threads(67) map(first, line, all)
  for (int round = 0; round < 2; round++) {
#pragma omp for reduction(+ : first) reduction(&& : all) nowait
    for (int i = 0; i < kCount; i++) {
      first += i;
      all = all && i != 77;
    }
#pragma omp for reduction(+ : line[2 : length]) schedule(dynamic)
    for (int i = 0; i < kCount; i++) {
      line[2 + i % length] += 1;
    }
  }
  EXPECT_EQ(first, kCount * (kCount - 1));
  EXPECT(!all);
  EXPECT_EACH(i, 9, line[i], i >= 2 && i < 7 ? 2 * kCount / 5 : 0);
}

struct Counter {
  Counter() = default;
  Counter(const Counter&) = default;
  virtual int step() const { return 1; }
  int count = 0;
};

static void class_with_a_virtual_function() {
#pragma omp declare reduction(add:Counter : omp_out.count += omp_in.count * omp_in.step())
  int total = 0;
#pragma omp target map(total)
  {
    Counter counter;
#pragma omp parallel for num_threads(7) reduction(add : counter)
    for (int i = 0; i < kCount; i++) {
      counter.count += 1;
    }
    total = counter.count;
  }
  EXPECT_EQ(total, kCount);
}

// In IR this union is a number, so its type does not show the pointer.
struct PointsFromAUnion {
  PointsFromAUnion() : value(&storage) {}
  PointsFromAUnion(const PointsFromAUnion&) = delete;
  long storage = 0;
  union {
    long unused;
    long* value;
  };
};

static void class_with_a_pointer_in_a_union() {
  class_with_a_pointer<PointsFromAUnion>();
}

// The address of element 0 then lies before the private copy.
static void section_that_starts_later_is_handed_on() {
  int sums[2002] = {};
#pragma omp target teams distribute num_teams(2) reduction(+ : sums[2000 : 2])
  for (int i = 0; i < 10; i++) {
#pragma omp taskgroup
#pragma omp task shared(sums)
    sums[2000 + i % 2] += i;
    sums[2000 + i % 2] += 1;
  }
#pragma omp target parallel for num_threads(4) reduction(+ : sums[2 : 7])
  for (int i = 0; i < 10; i++) {
#pragma omp taskgroup
#pragma omp task shared(sums)
    sums[8] += i;
  }
  EXPECT_EQ(sums[2000], 25);
  EXPECT_EQ(sums[2001], 30);
  EXPECT_EQ(sums[8], 45);
}

int main(int argc, char** argv) {
  CASE(arrays_of_odd_sizes);
  CASE(four_thousand_elements);
  CASE(complex_beside_a_byte);
  CASE(arrays_of_bool);
  CASE(in_each_kind_of_kernel);
  CASE(class_with_a_pointer<OnHeap>);
  CASE(class_with_a_pointer<PointsIntoItself>);
  CASE(class_across_teams);
  CASE(one_after_another_in_a_region);
  CASE(class_with_a_virtual_function);
  CASE(class_with_a_pointer_in_a_union);
  CASE(section_that_starts_later_is_handed_on);
  return finish();
}
