// Whole structures, some of their members, and the pointers in them.
// RUN: %cc %s -o %t && %run %t
// RUN: %if cuda || (host && wrap-staging) %{ env GANTRY_IN_PLACE=always %run %t %}

#include <stdint.h>

#include "device_memory.h"

enum { N = 8 };

typedef struct {
  int before[N];
  int first;
  int middle[N];
  double last;
  int after[N];
} Record;

typedef struct {
  int count;
  int* data;
  int* other;
  int tail;
} Buffer;

typedef struct {
  int id;
  Buffer inner;
  Buffer* linked;
} Outer;

static void only_the_named_members_are_copied(void) {
  Record r = {.first = 1, .middle = {2}, .last = 3};
#pragma omp target map(tofrom : r.first) map(from : r.last)
  {
    r.first += 10;
    r.last = 30;
  }
  EXPECT_EQ(r.first, 11);
  EXPECT_EQ(r.middle[0], 2);
  EXPECT_EQ(r.last, 30);
  EXPECT(!present(&r.first));
}

static void members_outside_the_named_range_stay_absent(void) {
  Record r = {.first = 1};
#pragma omp target data map(to : r.first, r.middle[0 : 2])
  {
    EXPECT(present(&r.first) && present(&r.middle[1]));
    EXPECT(!present(&r.before[0]) && !present(&r.after[0]));
  }
}

static void members_have_their_own_map_types(void) {
  Record r = {.first = 1, .middle = {2, 3, 4}};
#pragma omp target map(to : r.first) map(tofrom : r.middle[1 : 2])
  {
    r.middle[2] += r.first + r.middle[1];
    r.first = 99;
  }
  EXPECT_EQ(r.first, 1);
  EXPECT_EQ(r.middle[2], 8);
}

static void a_partial_copy_keeps_members_aligned(void) {
  struct {
    char skipped[3];
    char tag;
    int small;
    double wide;
  } s = {.tag = 1, .wide = 2};
  uintptr_t address = 1;
#pragma omp target map(to : s.tag) map(tofrom : s.wide) map(from : address)
  {
    s.wide += s.tag;
    address = (uintptr_t)&s.wide;
  }
  EXPECT_EQ(s.wide, 3);
  EXPECT_EQ(address % _Alignof(double), 0);
}

static void members_of_a_present_structure_are_not_copied(void) {
  Record r = {.first = 1, .last = 2};
#pragma omp target enter data map(to : r)
  r.first = 50;
#pragma omp target map(tofrom : r.first, r.last)
  r.first += 1;
  EXPECT_EQ(r.first, 50);
#pragma omp target data map(always, from : r.first, r.last)
  {
  }
  EXPECT_EQ(r.first, 2);
#pragma omp target exit data map(release : r)
  EXPECT(!present(&r));
}

static void members_enter_and_leave_together(void) {
  Record r = {.first = 1, .last = 2};
#pragma omp target enter data map(to : r.first, r.last)
#pragma omp target enter data map(to : r.first, r.last)
  poke(&r.first, 7);
#pragma omp target exit data map(from : r.first, r.last)
  EXPECT_EQ(r.first, 1);
#pragma omp target exit data map(from : r.first, r.last)
  EXPECT_EQ(r.first, 7);
  EXPECT(!present(&r.first) && !present(&r.last));
}

static void a_member_pointer_is_attached_and_restored(void) {
  int data[N], other[N];
  count_from(0, data, N);
  count_from(100, other, N);
  Buffer b = {N, data, other, 0};
#pragma omp target map(tofrom : b, b.data[0 : N]) map(to : b.other[2 : 3])
  {
    b.data[b.count - 1] += b.other[4];
    b.tail = 5;
  }
  EXPECT_EQ(data[N - 1], N - 1 + 104);
  EXPECT_EQ(b.tail, 5);
  EXPECT_EQ(b.data, data);
  EXPECT_EQ(b.other, other);
  EXPECT(!present(&b) && !present(data) && !present(&other[2]));
}

static void a_pointee_can_be_mapped_without_its_structure(void) {
  int data[N] = {0};
  Buffer b = {N, data, NULL, 0};
#pragma omp target map(tofrom : b.data[0 : N])
  b.data[3] = 33;
  EXPECT_EQ(data[3], 33);
  EXPECT_EQ(b.data, data);
}

static void a_deep_copy_can_be_made_in_steps(void) {
  int data[N] = {0};
  Buffer b = {N, data, NULL, 0};
#pragma omp target enter data map(to : b)
  EXPECT_EQ(peek_pointer(&b.data), data);
#pragma omp target enter data map(to : b.data[0 : N])
  EXPECT_EQ(peek_pointer(&b.data), device_address(data));
#pragma omp target
  b.data[1] = b.count;
#pragma omp target exit data map(from : b.data[0 : N])
  EXPECT_EQ(data[1], N);
  EXPECT(present(&b) && !present(data));
#pragma omp target exit data map(from : b)
  EXPECT_EQ(b.data, data);
  EXPECT(!present(&b));
}

static void updates_leave_attached_pointers_alone(void) {
  int data[N] = {0};
  Buffer b = {N, data, NULL, 0};
#pragma omp target data map(to : b, b.data[0 : N])
  {
    b.tail = 4;
#pragma omp target update to(b)
    EXPECT_EQ(peek(&b.tail), 4);
    EXPECT_EQ(peek_pointer(&b.data), device_address(data));
    poke(&b.count, 3);
#pragma omp target update from(b)
    EXPECT_EQ(b.count, 3);
    EXPECT_EQ(b.data, data);
  }
}

static void always_from_leaves_attached_pointers_alone(void) {
  int data[N] = {0};
  Buffer b = {N, data, NULL, 0};
#pragma omp target data map(to : b, b.data[0 : N])
  {
#pragma omp target data map(always, from : b)
    poke(&b.tail, 6);
    EXPECT_EQ(b.tail, 6);
    EXPECT_EQ(b.data, data);
  }
}

static void always_to_leaves_attached_pointers_alone(void) {
  SKIP_ON_STOCK("overwrites an attached pointer with its host value");
  int data[N] = {0};
  Buffer b = {N, data, NULL, 0};
#pragma omp target data map(to : b, b.data[0 : N])
#pragma omp target data map(always, to : b)
  EXPECT_EQ(peek_pointer(&b.data), device_address(data));
}

static void a_pointer_can_be_attached_anew(void) {
  SKIP_ON_STOCK("22 restores the value that the pointer had at first");
  int old[N] = {1}, fresh[N] = {2};
  Buffer b = {N, old, NULL, 0};
#pragma omp target enter data map(to : b, b.data[0 : N])
#pragma omp target exit data map(release : b.data[0 : N])
  b.data = fresh;
#pragma omp target enter data map(to : b.data[0 : N])
  EXPECT_EQ(peek_pointer(&b.data), device_address(fresh));
#pragma omp target update from(b)
  EXPECT_EQ(b.data, fresh);
#pragma omp target exit data map(delete : b.data[0 : N])
#pragma omp target exit data map(delete : b)
  EXPECT(!present(&b) && !present(old) && !present(fresh));
}

// The host pointer is the same both times, but the device's block is not.
static void a_pointee_that_is_mapped_again_is_attached_again(void) {
  SKIP_ON_STOCK("takes an unchanged host pointer for an unchanged attachment");
  int data[N] = {0}, filler[N] = {0};
  Buffer b = {N, data, NULL, 0};
#pragma omp target data map(to : b)
  {
#pragma omp target enter data map(to : b.data[0 : N])
#pragma omp target exit data map(release : b.data[0 : N])
#pragma omp target data map(to : filler)
#pragma omp target data map(to : b.data[0 : N])
    EXPECT_EQ(peek_pointer(&b.data), device_address(data));
  }
}

static void pointers_are_followed_through_several_levels(void) {
  int near[N] = {1}, far[N] = {2};
  Buffer linked = {N, far, NULL, 0};
  Outer o = {30, {N, near, NULL, 0}, &linked};
#pragma omp target data map(tofrom : o, o.inner.data[0 : N], o.linked[0 : 1])
#pragma omp target data map(tofrom : linked.data[0 : N])
#pragma omp target
  {
    o.linked->data[1] = o.id + o.inner.data[0] + o.linked->data[0];
    o.linked->tail = 9;
  }
  EXPECT_EQ(far[1], 33);
  EXPECT_EQ(linked.tail, 9);
  EXPECT(o.linked == &linked && linked.data == far && o.inner.data == near);
}

static void members_are_mapped_through_a_pointer(void) {
  int data[N] = {5};
  Buffer b = {N, data, NULL, 0};
  Buffer* p = &b;
#pragma omp target map(to : p->count, p->data[0 : N]) map(from : p -> tail)
  p->tail = p->count + p->data[0];
  EXPECT_EQ(b.tail, N + 5);
  EXPECT_EQ(b.data, data);
}

static void each_element_of_an_array_has_its_own_attachment(void) {
  int rows[N][2] = {{0}};
  Buffer list[N];
  for (int i = 0; i < N; i++) {
    list[i] = (Buffer){i, rows[i], NULL, 0};
  }
#pragma omp target enter data map(to : list)
  for (int i = 0; i < N; i++) {
#pragma omp target enter data map(to : list[i].data[0 : 2])
  }
#pragma omp target
  for (int i = 0; i < N; i++) {
    list[i].data[1] = 10 * list[i].count;
  }
  for (int i = 0; i < N; i++) {
#pragma omp target exit data map(from : list[i].data[0 : 2])
  }
#pragma omp target exit data map(from : list)
  EXPECT_EACH(i, N, rows[i][1], 10 * i);
  EXPECT_EACH(i, N, list[i].data, rows[i]);
  EXPECT(!present(list));
}

// Mapping b.data[0:N] does not map b, so the constructs that name the two need not pair up.
static void a_pointee_does_not_count_for_its_structure(void) {
  SKIP_ON_STOCK("counts clang 19's item for the base pointer");
  int data[N] = {0};
  Buffer b = {N, data, NULL, 0};
#pragma omp target enter data map(to : b)
#pragma omp target enter data map(to : b.data[0 : N])
  poke(&b.tail, 1);
#pragma omp target exit data map(from : b, b.data[0 : N])
  EXPECT_EQ(b.tail, 1);
  EXPECT(!present(&b) && !present(data));

#pragma omp target enter data map(to : b, b.data[0 : N])
#pragma omp target exit data map(delete : b.data[0 : N])
  if (EXPECT(present(&b))) {
    poke(&b.tail, 2);
  }
#pragma omp target exit data map(from : b)
  EXPECT_EQ(b.tail, 2);
  EXPECT(!present(&b) && !present(data));
}

static void nor_for_the_structures_on_the_way_to_it(void) {
  SKIP_ON_STOCK("counts clang 19's items for the base pointers");
  int data[N] = {0};
  Buffer linked = {N, data, NULL, 0};
  Outer o = {.linked = &linked};
  Outer* list[] = {&o};
  Outer** table = list;
#pragma omp target enter data map(to : table[0 : 1])
#pragma omp target enter data map(to : table[0][0 : 1])
#pragma omp target enter data map(to : o.linked[0 : 1])
#pragma omp target enter data map(to : o.linked->data[0 : N])
  EXPECT_EQ(peek_pointer(&linked.data), device_address(data));
#pragma omp target exit data map(delete : table[0][0 : 1])
  EXPECT(present(list) && !present(&o));
#pragma omp target exit data map(release : list, linked, data)
  EXPECT(!present(list) && !present(&linked) && !present(data));
}

static void a_chain_of_pointers_leaves_nothing_behind(void) {
  SKIP_ON_STOCK("leaks the pointers in the middle");
  struct Link {
    int value;
    struct Link* next;
  } links[4] = {{0, &links[1]}, {1, &links[2]}, {2, &links[3]}, {3, NULL}};
  struct Link* head = links;
#pragma omp target enter data map(to : head->next->next->next->value)
  poke(&links[3].value, 30);
#pragma omp target exit data map(from : head->next->next->next->value)
  EXPECT_EQ(links[3].value, 30);
  EXPECT_EACH(i, 4, present(&links[i].next) || present(&links[i].value), false);
}

static void a_pointer_that_is_named_does_count(void) {
  int data[N] = {0};
  Buffer b = {N, data, NULL, 0};
#pragma omp target enter data map(to : b)
#pragma omp target enter data map(to : b.data, b.data[0 : N])
#pragma omp target exit data map(release : b)
  EXPECT(present(&b));
#pragma omp target exit data map(release : b.data, b.data[0 : N])
  EXPECT(!present(&b) && !present(data));
}

static void a_pointee_may_be_named_before_its_structure(void) {
  int data[N] = {0};
  Buffer b = {N, data, NULL, 7};
#pragma omp target enter data map(to : b.data[0 : N]) map(to : b)
  EXPECT_EQ(peek(&b.tail), 7);
  EXPECT_EQ(peek_pointer(&b.data), device_address(data));
#pragma omp target exit data map(release : b.data[0 : N]) map(from : b)
  EXPECT_EQ(b.data, data);
  EXPECT(!present(&b) && !present(data));
}

int main(int argc, char** argv) {
  CASE(only_the_named_members_are_copied);
  CASE(members_outside_the_named_range_stay_absent);
  CASE(members_have_their_own_map_types);
  CASE(a_partial_copy_keeps_members_aligned);
  CASE(members_of_a_present_structure_are_not_copied);
  CASE(members_enter_and_leave_together);
  CASE(a_member_pointer_is_attached_and_restored);
  CASE(a_pointee_can_be_mapped_without_its_structure);
  CASE(a_deep_copy_can_be_made_in_steps);
  CASE(updates_leave_attached_pointers_alone);
  CASE(always_from_leaves_attached_pointers_alone);
  CASE(always_to_leaves_attached_pointers_alone);
  CASE(a_pointer_can_be_attached_anew);
  CASE(a_pointee_that_is_mapped_again_is_attached_again);
  CASE(pointers_are_followed_through_several_levels);
  CASE(members_are_mapped_through_a_pointer);
  CASE(each_element_of_an_array_has_its_own_attachment);
  CASE(a_pointee_does_not_count_for_its_structure);
  CASE(nor_for_the_structures_on_the_way_to_it);
  CASE(a_chain_of_pointers_leaves_nothing_behind);
  CASE(a_pointer_that_is_named_does_count);
  CASE(a_pointee_may_be_named_before_its_structure);
  return finish();
}
