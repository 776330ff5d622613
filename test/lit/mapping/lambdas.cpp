// What C++ adds to mapping: lambdas, `this`, references and base classes.
// RUN: %cxx %s -o %t && %run %t
// RUN: %if cuda || (host && wrap-staging) %{ env GANTRY_IN_PLACE=always %run %t %}

#include "device_memory.h"

constexpr int N = 8;

template <class Body>
void for_each_on_device(Body body) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; i++) {
    body(i);
  }
}

struct Base {
  int offset = 100;
};

struct Scaler : Base {
  int factor = 3;
  int result = 0;
  int* data = nullptr;

  void use_members() {
#pragma omp target
    result = offset + factor;
  }

  void scale() {
#pragma omp target map(to : factor) map(tofrom : data[0 : N])
    for (int i = 0; i < N; i++) {
      data[i] *= factor;
    }
  }

  void use_members_in_a_lambda() {
    auto body = [this] { result = offset - factor; };
#pragma omp target map(tofrom : this[0 : 1])
    body();
  }
};

static void captures_by_reference_reach_the_mapped_copy() {
  int total = 1;
  int values[N] = {5};
  auto add = [&] { total += values[0]++; };
#pragma omp target map(tofrom : total, values)
  add();
  EXPECT_EQ(total, 6);
  EXPECT_EQ(values[0], 6);

  // The host's closure must still refer to the host's variables.
  add();
  EXPECT_EQ(total, 12);
}

static void captured_pointers_are_translated() {
  int values[N] = {0};
  int* p = values;
  int step = 7;
#pragma omp target data map(tofrom : values)
  for_each_on_device([=](int i) { p[i] = step * i; });
  EXPECT_EACH(i, N, values[i], 7 * i);
}

static void captured_device_pointers_are_kept() {
  SKIP_ON_STOCK("makes a captured pointer null unless it is mapped");
  int* on_device = static_cast<int*>(omp_target_alloc(N * sizeof(int), DEVICE));
  for_each_on_device([=](int i) { on_device[i] = 50 + i; });
  int values[N] = {0};
  download(values, on_device, sizeof values);
  EXPECT_EACH(i, N, values[i], 50 + i);
  omp_target_free(on_device, DEVICE);
}

static void one_closure_serves_many_launches() {
  int counts[N] = {0};
  auto bump = [&](int i) { counts[i] += i; };
  for (int round = 0; round < 3; round++) {
#pragma omp target data map(tofrom : counts)
    for_each_on_device(bump);
  }
  EXPECT_EACH(i, N, counts[i], 3 * i);
}

static void members_are_mapped_through_this() {
  int values[N];
  count_from(0, values, N);
  Scaler scaler;
  scaler.data = values;
  scaler.use_members();
  EXPECT_EQ(scaler.result, 103);
  scaler.scale();
  EXPECT_EACH(i, N, values[i], 3 * i);
  EXPECT_EQ(scaler.data, values);
  EXPECT(!present(&scaler.factor));
}

static void a_captured_this_is_translated() {
  SKIP_ON_STOCK("leaves the host's `this` in the closure");
  Scaler scaler;
  scaler.use_members_in_a_lambda();
  EXPECT_EQ(scaler.result, 97);
}

static void references_map_what_they_refer_to() {
  int scalar = 1;
  int array[N] = {0};
  int* pointer = array;
  int& to_scalar = scalar;
  int*& to_pointer = pointer;
#pragma omp target map(tofrom : to_scalar, to_pointer[0 : N])
  to_pointer[4] = ++to_scalar;
  EXPECT_EQ(scalar, 2);
  EXPECT_EQ(array[4], 2);
  EXPECT_EQ(pointer, array);
}

int main(int argc, char** argv) {
  CASE(captures_by_reference_reach_the_mapped_copy);
  CASE(captured_pointers_are_translated);
  CASE(captured_device_pointers_are_kept);
  CASE(one_closure_serves_many_launches);
  CASE(members_are_mapped_through_this);
  CASE(a_captured_this_is_translated);
  CASE(references_map_what_they_refer_to);
  return finish();
}
