// The end of `target data` undoes its own beginning, whatever has happened in between.
// RUN: %cxx %s -o %t && %run %t

#include "device_memory.h"

enum { N = 32 };

static int last_device() {
  return omp_get_num_devices() - 1;
}

static void it_ends_on_the_device_where_it_began() {
  SKIP_ON_STOCK("asks for the default device again");
  SKIP_IF(last_device() == 0, "there is one device");
  int value = 1;
#pragma omp target data map(tofrom : value)
  {
#pragma omp target map(present, alloc : value)
    value = 42;
    omp_set_default_device(last_device());
  }
  omp_set_default_device(0);
  EXPECT(value == 42 && !present(&value));
}

static void so_it_does_if_it_copies_nothing_and_both_devices_have_the_data() {
  SKIP_ON_STOCK("asks for the default device again");
  SKIP_IF(last_device() == 0, "there is one device");
  int values[N];
#pragma omp target enter data map(alloc : values) device(last_device())
#pragma omp target data map(alloc : values)
  omp_set_default_device(last_device());
  EXPECT(present(values));
#pragma omp target exit data map(release : values)
  omp_set_default_device(0);
  EXPECT(!present(values));
}

static void nest(int* values, int depth) {
  omp_set_default_device(depth % omp_get_num_devices());
#pragma omp target data map(tofrom : values[depth : 1])
  {
#pragma omp target map(present, alloc : values[depth : 1])
    values[depth] = depth + 1;
    if (depth + 1 < 5) {
      nest(values, depth + 1);
    }
  }
}

static void nested_ones_each_keep_their_device() {
  SKIP_ON_STOCK("asks for the default device again");
  int values[5] = {};
  nest(values, 0);
  omp_set_default_device(0);
  EXPECT_EACH(i, 5, values[i], i + 1);
}

static void one_that_began_on_the_host_ends_there() {
  SKIP_ON_STOCK("asks for the default device again");
  int value = 1;
#pragma omp target enter data map(to : value)
  omp_set_default_device(HOST);
#pragma omp target data map(tofrom : value)
  omp_set_default_device(0);
  EXPECT(present(&value));
#pragma omp target exit data map(release : value)
}

// These two pass equal arrays, at one address on the stack.
[[gnu::noinline]] static void enter(int* values) {
#pragma omp target enter data map(alloc : values[0 : N])
}

[[gnu::noinline]] static void leave(int* values) {
#pragma omp target exit data map(release : values[0 : N])
}

static void exit_data_follows_the_default_device_of_its_own_moment() {
  SKIP_IF(last_device() == 0, "there is one device");
  int values[N];
  enter(values);
  omp_set_default_device(last_device());
  leave(values);
  omp_set_default_device(0);
  EXPECT(present(values));
  leave(values);
  EXPECT(!present(values));
}

static void a_part_that_was_mapped_anew_is_left_alone() {
  int row[N] = {};
#pragma omp target data map(tofrom : row)
  {
#pragma omp target data map(to : row)
    {
#pragma omp target exit data map(delete : row)
#pragma omp target enter data map(to : row[8 : 4])
#pragma omp target map(present, alloc : row[8 : 4])
      row[8] = 7;
    }
  }
  EXPECT(row[8] == 0 && present(&row[8]) && peek(&row[8]) == 7);
#pragma omp target exit data map(delete : row[8 : 4])
}

struct Gauge {
  int& level;

  void raise() {
#pragma omp target data map(tofrom : level) use_device_addr(level)
    {
      int* there = &level;
#pragma omp target is_device_ptr(there)
      *there += 5;
    }
  }
};

static void use_device_addr_of_a_reference_member() {
  int level = 37;
  Gauge gauge{level};
  gauge.raise();
  EXPECT(level == 42 && !present(&level) && !present(&gauge));
}

static int* global_pointer;

static void use_device_ptr_of_a_global_pointer() {
  int values[N] = {};
  global_pointer = values;
#pragma omp target data map(tofrom : global_pointer[0 : N]) use_device_ptr(global_pointer)
  {
    int* there = global_pointer;
#pragma omp target is_device_ptr(there)
    there[3] = 9;
  }
  EXPECT(values[3] == 9 && !present(values));
  EXPECT(has_feature("stock-library") || !present(&global_pointer));
}

int main(int argc, char** argv) {
  CASE(it_ends_on_the_device_where_it_began);
  CASE(so_it_does_if_it_copies_nothing_and_both_devices_have_the_data);
  CASE(nested_ones_each_keep_their_device);
  CASE(one_that_began_on_the_host_ends_there);
  CASE(exit_data_follows_the_default_device_of_its_own_moment);
  CASE(a_part_that_was_mapped_anew_is_left_alone);
  CASE(use_device_addr_of_a_reference_member);
  CASE(use_device_ptr_of_a_global_pointer);
  return finish();
}
