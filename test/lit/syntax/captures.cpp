// A region works on the variable itself wherever OpenMP says so, though no clause maps it.
// RUN: %cxx -fopenmp-version=51 %s -o %t && %run %t
// UNSUPPORTED: stock-runtime

#include "../kernels/inputs/pragma.h"
#include "expect.h"

constexpr int kCount = 30;

int global;

#define EXPECT_AFTER(directive, body, wanted) \
  {                                           \
    int last = 7;                             \
    OMP(directive)                            \
    for (int i = 0; i < kCount; i++) {        \
      body;                                   \
    }                                         \
    OMP(taskwait)                             \
    EXPECT_EQ(last, wanted);                  \
  }

static void lastprivate_comes_back() {
  EXPECT_AFTER(target parallel for lastprivate(last), last = i, kCount - 1)
  EXPECT_AFTER(target simd lastprivate(last), last = i, kCount - 1)
  EXPECT_AFTER(target teams distribute lastprivate(last), last = i, kCount - 1)
  EXPECT_AFTER(target teams distribute parallel for lastprivate(last) nowait, last = i, kCount - 1)
}

static void linear_comes_back() {
  EXPECT_AFTER(target parallel for linear(last : 2), last += 2, 7 + 2 * kCount)
  EXPECT_AFTER(target simd linear(last), last++, 7 + kCount)
}

static void counter_global_and_reference() {
  int i = 0;
  double referent = 0;
  double& reference = referent;
#pragma omp target teams distribute parallel for lastprivate(i, global, reference)
  for (i = 0; i < kCount; i += 4) {
    reference = global = i;
  }
  EXPECT_EQ(i, 32);
  EXPECT_EQ(global, 28);
  EXPECT_EQ(referent, 28);
}

static void counters_of_a_triangle() {
  int i = 0, j = 0, size = 9;
#pragma omp target teams distribute parallel for collapse(2) lastprivate(i, j) num_teams(2)
  for (i = 0; i < size; i++) {
    for (j = i; j < size + 4; j += 3) {
    }
  }
  EXPECT_EQ(i * 100 + j, 914);
#pragma omp target parallel for collapse(2) lastprivate(j)
  for (int row = size; row > 2; row--) {
    for (j = 0; j < row; j++) {
    }
  }
  EXPECT_EQ(j, 3);
}

static void reading_a_scalar_asks_for_no_map() {
  int most = 0, least = 40;
  _Complex double point = 1;
  const auto larger = [](const int& a, const int& b) { return a < b ? b : a; };
#pragma omp target teams num_teams(2) map(most) nowait
#pragma omp parallel num_threads(2)
#pragma omp critical
  most = larger(most, least) * __real__ point;
#pragma omp taskwait
  EXPECT_EQ(most, 40);
}

template <class... Arguments>
static void count_up(Arguments&&... arguments) {
  [](int* total, int step) {
#pragma omp atomic
    *total += step;
  }(arguments...);
}

static void forwarding_asks_for_no_map() {
  int total = 0, step = 2;
  int* place = &total;
#pragma omp target teams distribute parallel for map(place[0 : 1])
  for (int i = 0; i < kCount; i++) {
    count_up(place, step);
  }
  EXPECT_EQ(total, 2 * kCount);
}

static void a_generic_lambda_asks_for_no_map() {
  int totals[2] = {}, step = 2;
  int* places = totals;
#pragma omp target teams distribute parallel for map(places[0 : 2])
  for (int i = 0; i < kCount; i++) {
    [&](auto index) {
      const decltype(index) copy = step, braced{step};
      count_up(&places[index], static_cast<decltype(index)>(step) + copy + braced);
    }(i % 2);
  }
  EXPECT_EQ(totals[1], 3 * kCount);
}

static void pointers() {
  int cells[kCount] = {};
  int* walker = cells;
  const int* last = nullptr;
#pragma omp target parallel for map(cells) linear(walker) lastprivate(last)
  for (int i = 0; i < kCount; i++) {
    last = walker;
    *walker++ = i;
  }
  EXPECT_EACH(i, kCount, cells[i], i);
  EXPECT(last != nullptr);
}

// OpenMP leaves the base of a mapped section as it was.
static void pointer_to_a_mapped_section() {
  int cells[kCount] = {};
  int* walker = cells;
#pragma omp target parallel for map(walker[0 : kCount]) linear(walker)
  for (int i = 0; i < kCount; i++) {
    *walker++ = i;
  }
  EXPECT_EACH(i, kCount, walker[i], i);
}

static void members() {
  struct {
    int last = 0, steps = 2, both = 7;
    void run() {
#pragma omp target parallel for lastprivate(last, both) linear(steps) firstprivate(both)
      for (int i = 0; i < kCount; i++) {
        last = i;
        steps++;
        both += i == kCount - 1 ? 3 : 0;
      }
    }
  } object;
  object.run();
  EXPECT_EQ(object.last, kCount - 1);
  EXPECT_EQ(object.steps, 2 + kCount);
  EXPECT_EQ(object.both, 10);
}

template <class T>
static void firstprivate_too() {
  T scalar = 7, array[2] = {1, 2};
#pragma omp target parallel for firstprivate(scalar, array) lastprivate(scalar, array)
  for (int i = 0; i < kCount; i++) {
    if (i == kCount - 1) {
      scalar += 3;
      array[1] += 3;
    }
  }
  EXPECT_EQ(scalar, 10);
  EXPECT_EQ(array[0] * 10 + array[1], 15);
}

static void inner_default_leaves_outer_constructs_alone() {
  long sum = 0;
  int factor = 4;
#pragma omp target teams num_teams(1) map(sum, factor)
  {
#pragma omp parallel for default(firstprivate) reduction(+ : sum)
    for (int i = 0; i < kCount; i++) {
      sum += factor * i;
    }
    factor = 5;
  }
  EXPECT_EQ(sum, 4 * kCount * (kCount - 1) / 2);
  EXPECT_EQ(factor, 5);
}

int main(int argc, char** argv) {
  CASE(lastprivate_comes_back);
  CASE(linear_comes_back);
  CASE(counter_global_and_reference);
  CASE(counters_of_a_triangle);
  CASE(reading_a_scalar_asks_for_no_map);
  CASE(forwarding_asks_for_no_map);
  CASE(a_generic_lambda_asks_for_no_map);
  CASE(pointers);
  CASE(pointer_to_a_mapped_section);
  CASE(members);
  CASE(firstprivate_too<char>);
  CASE(inner_default_leaves_outer_constructs_alone);
  return finish();
}
