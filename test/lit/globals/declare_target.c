// Variables that live in the device image: declare target, with enter and with link.
// RUN: %cc %s -o %t && %run %t

#include "device_memory.h"

enum { N = 8 };

#pragma omp declare target
int counter = 5;
int zeroed[N];
const int primes[] = {2, 3, 5, 7};
int* cursor;
int per_device = 0;
struct {
  int length;
  int* data;
} view;

static int next_ticket(void) {
  static int ticket = 10;
  return ticket++;
}
#pragma omp end declare target

int linked[N];
#pragma omp declare target link(linked)

// Reaches the variable without the region naming it.
static int last_linked(void) {
  return linked[N - 1];
}
#pragma omp declare target to(last_linked)

static void initial_values_come_from_the_image(void) {
  int sum = 0;
  counter = 1000;
#pragma omp target map(from : sum)
  sum = counter + zeroed[3] + primes[3];
  EXPECT_EQ(sum, 12);
  EXPECT(present(&counter) && present(&zeroed[N - 1]));
}

static void only_update_and_always_copy(void) {
  counter = 20;
#pragma omp target update to(counter)
  counter = 0;
#pragma omp target map(tofrom : counter)
  counter += 1;
  EXPECT_EQ(counter, 0);
#pragma omp target update from(counter)
  EXPECT_EQ(counter, 21);

  counter = 30;
#pragma omp target data map(always, tofrom : counter)
  poke(&counter, peek(&counter) + 1);
  EXPECT_EQ(counter, 31);
}

static void delete_does_not_remove_a_declared_variable(void) {
  poke(&zeroed[1], 11);
#pragma omp target exit data map(delete : zeroed)
#pragma omp target exit data map(from : zeroed)
  EXPECT(present(zeroed));
  EXPECT_EQ(zeroed[1], 0);
#pragma omp target update from(zeroed[1 : 1])
  EXPECT_EQ(zeroed[1], 11);
}

static void a_static_local_lasts_between_regions(void) {
  for (int round = 0; round < 3; round++) {
    int ticket = 0;
#pragma omp target map(from : ticket)
    ticket = next_ticket();
    EXPECT_EQ(ticket, 10 + round);
  }
}

static void declared_pointers_are_attached(void) {
  int a[N] = {4}, b[N] = {0};
  cursor = a;
  view.data = b;
#pragma omp target data map(to : cursor[0 : N]) map(tofrom : view.data[0 : N])
#pragma omp target
  view.data[2] = cursor[0];
  EXPECT_EQ(b[2], 4);
#pragma omp target update from(view)
  EXPECT(cursor == a && view.data == b);
}

static void a_linked_variable_exists_only_while_mapped(void) {
  EXPECT(!present(linked));
  for (int round = 0; round < 3; round++) {
    count_from(100 * round, linked, N);
#pragma omp target map(tofrom : linked)
    linked[0] = last_linked();
    EXPECT_EQ(linked[0], 100 * round + N - 1);
    EXPECT(!present(linked));
  }
}

static void a_linked_variable_follows_its_device_copy(void) {
  SKIP_ON_STOCK("takes an unchanged host pointer for an unchanged attachment");
  int filler[N];
  for (int round = 0; round < 2; round++) {
    int seen = 0;
    linked[N - 1] = 70 + round;
#pragma omp target data map(to : linked)
#pragma omp target map(from : seen)
    seen = last_linked();
    EXPECT_EQ(seen, 70 + round);
    // Takes the block that was just freed.
#pragma omp target enter data map(to : filler)
  }
#pragma omp target exit data map(delete : filler)
}

static void each_device_has_its_own_copy(void) {
  for (int round = 1; round <= 2; round++) {
    for (int device = 0; device < omp_get_num_devices(); device++) {
      int seen = -1;
#pragma omp target device(device) map(from : seen)
      seen = per_device += device + 1;
      EXPECT_EQ(seen, round * (device + 1));
    }
  }
  EXPECT_EQ(per_device, 0);
}

int which_side(void) {
  return omp_is_initial_device() ? 1 : 2;
}

int seven(void) {
  return 7;
}
#pragma omp declare target to(which_side, seven) indirect

static void a_pointer_to_an_indirect_function_is_translated(void) {
  int (*functions[])(void) = {which_side, seven};
  const int wanted[] = {2, 7};
  for (int i = 0; i < 2; i++) {
    int (*function)(void) = functions[i];
    int result = 0;
#pragma omp target map(from : result)
    result = function();
    EXPECT_EQ(result, wanted[i]);
  }
}

int main(int argc, char** argv) {
  CASE(initial_values_come_from_the_image);
  CASE(only_update_and_always_copy);
  CASE(delete_does_not_remove_a_declared_variable);
  CASE(a_static_local_lasts_between_regions);
  CASE(declared_pointers_are_attached);
  CASE(a_linked_variable_exists_only_while_mapped);
  CASE(a_linked_variable_follows_its_device_copy);
  CASE(each_device_has_its_own_copy);
  CASE(a_pointer_to_an_indirect_function_is_translated);
  return finish();
}
