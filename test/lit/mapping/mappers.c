// User-defined mappers: default and named, nested, over arrays, and in target update.
// RUN: %cc %s -o %t && %run %t
// RUN: %if cuda || (host && wrap-staging) %{ env GANTRY_IN_PLACE=always %run %t %}
//
// The thousands of pieces of a long array share a few allocations and copies.
// RUN: %if simulator && !wrapped %{ %sim --stats -- %witness %t a_mapper_covers_a_long_array 2>&1 \
// RUN:   | FileCheck %s --check-prefix=%plugin %}
// amdgpu: stats: allocations {{[0-9][0-9]?$}}
// amdgpu: stats: copy {{[0-9][0-9]?$}}
// level_zero: stats: zeCommandListAppendMemoryCopy {{[0-9][0-9]?$}}
// level_zero: stats: zeMemAllocDevice {{[0-9][0-9]?$}}
//
// Stock never releases a single structure that a mapper has mapped.
// UNSUPPORTED: stock-library

#include "device_memory.h"

enum { N = 6 };

typedef struct {
  int length;
  int* data;
} Vector;
#pragma omp declare mapper(Vector v) map(v, v.data[0 : v.length])
#pragma omp declare mapper(header : Vector v) map(v.length)
#pragma omp declare mapper(input : Vector v) map(to : v, v.data[0 : v.length])

typedef struct {
  int id;
  Vector left;
  Vector right;
} Pair;
#pragma omp declare mapper(Pair p) map(p.id, p.left, p.right)

typedef struct {
  int count;
  Vector* rows;
} Matrix;
#pragma omp declare mapper(Matrix m) map(m, m.rows[0 : m.count])

static void the_default_mapper_copies_deeply(void) {
  int data[N];
  count_from(0, data, N);
  Vector v = {N, data};
#pragma omp target map(tofrom : v)
  v.data[N - 1] += v.length;
  EXPECT_EQ(data[N - 1], 2 * N - 1);
  EXPECT_EQ(v.data, data);
  EXPECT(!present(&v) && !present(data));
}

static void an_implicit_map_uses_the_default_mapper(void) {
  int data[N] = {0};
  Vector v = {N, data};
#pragma omp target
  v.data[2] = 22;
  EXPECT_EQ(data[2], 22);
}

static void a_named_mapper_replaces_the_default(void) {
  int data[N] = {0};
  Vector v = {N, data};
#pragma omp target data map(mapper(header), tofrom : v)
  {
    EXPECT(present(&v.length) && !present(data));
    poke(&v.length, 2);
  }
  EXPECT_EQ(v.length, 2);
}

static void map_types_combine_with_the_mappers(void) {
  int data[N] = {1};
  Vector v = {N, data};
#pragma omp target data map(to : v)
  poke(data, 2);
  EXPECT_EQ(data[0], 1);

#pragma omp target data map(mapper(input), tofrom : v)
  {
    EXPECT_EQ(peek(data), 1);
    poke(data, 3);
  }
  EXPECT_EQ(data[0], 1);
}

static void references_are_counted_through_a_mapper(void) {
  int data[N] = {1};
  Vector v = {N, data};
#pragma omp target enter data map(to : v)
#pragma omp target enter data map(to : v)
  poke(data, 2);
#pragma omp target exit data map(from : v)
  EXPECT_EQ(data[0], 1);
  EXPECT(present(&v) && present(data));
#pragma omp target exit data map(from : v)
  EXPECT_EQ(data[0], 2);
  EXPECT(!present(&v) && !present(data));
}

static void updates_go_through_the_mapper(void) {
  int data[2][N] = {{1}, {2}};
  Vector list[2] = {{N, data[0]}, {N, data[1]}};
#pragma omp target data map(to : list[0 : 2])
  {
    data[0][1] = 10;
    data[1][1] = 20;
#pragma omp target update to(list[1 : 1])
    EXPECT_EQ(peek(&data[0][1]), 0);
    EXPECT_EQ(peek(&data[1][1]), 20);
    EXPECT_EQ(peek_pointer(&list[1].data), device_address(data[1]));

    poke(&data[0][2], 30);
#pragma omp target update from(mapper(header) : list[0 : 2])
    EXPECT_EQ(data[0][2], 0);
#pragma omp target update from(list[0 : 2])
    EXPECT_EQ(data[0][2], 30);
    EXPECT(list[0].data == data[0] && list[1].data == data[1]);
  }
}

static void a_mapper_calls_the_mappers_of_its_members(void) {
  int left[N] = {1}, right[N] = {20};
  Pair p = {300, {N, left}, {N, right}};
#pragma omp target map(tofrom : p)
  p.id = p.right.data[1] = p.id + p.left.data[0] + p.right.data[0];
  EXPECT_EQ(right[1], 321);
  EXPECT_EQ(p.id, 321);
  EXPECT(p.left.data == left && p.right.data == right);
  EXPECT(!present(&p) && !present(left) && !present(right));
}

static void mappers_nest_through_arrays(void) {
  int cells[2][3][N] = {{{0}}};
  Vector rows[2][3];
  Matrix matrices[2] = {{3, rows[0]}, {3, rows[1]}};
  for (int i = 0; i < 6; i++) {
    rows[i / 3][i % 3] = (Vector){1 + i, cells[i / 3][i % 3]};
  }
#pragma omp target map(tofrom : matrices[0 : 2])
  for (int i = 0; i < 6; i++) {
    Vector* row = &matrices[i / 3].rows[i % 3];
    row->data[row->length - 1] = 100 + i;
  }
  EXPECT_EACH(i, 6, cells[i / 3][i % 3][i], 100 + i);
  EXPECT_EACH(i, 6, rows[i / 3][i % 3].data, cells[i / 3][i % 3]);
  EXPECT_EACH(i, 6, present(cells[i / 3][i % 3]) || present(&rows[i / 3][i % 3]), false);
  EXPECT(matrices[1].rows == rows[1] && !present(matrices));
}

static void elements_may_be_empty_or_share_their_data(void) {
  int shared[N] = {0};
  Vector list[3] = {{N, shared}, {0, NULL}, {N, shared}};
  int is_null = 0;
#pragma omp target data map(to : shared)
  {
#pragma omp target map(tofrom : list[0 : 3], is_null)
    {
      list[0].data[0] = 4;
      list[2].data[0] += 5;
      is_null = list[1].data == NULL;
    }
    EXPECT_EQ(peek(shared), 9);
  }
  EXPECT(is_null);
  EXPECT(!present(shared) && !present(list));
}

static void delete_reaches_every_element(void) {
  int data[2][N] = {{0}};
  Vector list[2] = {{N, data[0]}, {N, data[1]}};
#pragma omp target enter data map(to : list[0 : 2])
#pragma omp target enter data map(to : list[0 : 2])
#pragma omp target exit data map(delete : list[0 : 2])
  EXPECT(!present(list));
  EXPECT(!present(data[0]) && !present(data[1]));
}

// There are more pieces than a map type's 16-bit parent index can number. A quadratic cost would
// run into the time limit.
static void a_mapper_covers_a_long_array(void) {
  int count = (int)scaled(100000, 24000);
  Vector* list = malloc(count * sizeof *list);
  int* values = malloc(count * sizeof *values);
  for (int i = 0; i < count; i++) {
    values[i] = 1;
    list[i] = (Vector){1, &values[i]};
  }
#pragma omp target teams distribute parallel for map(tofrom : list[0 : count])
  for (int i = 0; i < count; i++) {
    *list[i].data += i;
  }
  EXPECT_EACH(i, count, values[i], i + 1);
  EXPECT_EACH(i, count, list[i].data, &values[i]);
  EXPECT(!present(list) && !present(&values[count - 1]));
  free(values);
  free(list);
}

static void members_of_a_mapper_have_their_own_map_types(void) {
  typedef struct {
    int in, skipped, out;
  } Cell;
#pragma omp declare mapper(Cell c) map(to : c.in) map(from : c.out)
  Cell cells[3] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
#pragma omp target data map(tofrom : cells[0 : 3])
  for (int i = 0; i < 3; i++) {
    poke(&cells[i].out, 10 * peek(&cells[i].in));
    poke(&cells[i].in, 0);
  }
  EXPECT_EACH(i, 3, cells[i].out, 10 * cells[i].in);
  EXPECT_EACH(i, 3, cells[i].in + cells[i].skipped, 3 + 6 * i);
  EXPECT_EACH(i, 3, present(&cells[i].in), false);
}

static void a_mapper_may_name_only_the_pointee(void) {
#pragma omp declare mapper(contents : Vector v) map(v.data[0 : v.length])
  int data[N] = {1};
  Vector v = {N, data};
#pragma omp target data map(mapper(contents), tofrom : v)
  poke(data, peek(data) + 1);
  EXPECT_EQ(data[0], 2);
  EXPECT(!present(&v.data) && !present(data));
}

static void from_beside_delete_goes_through_the_mapper(void) {
  int data[N] = {1};
  Vector v = {N, data};
  Vector* alias = &v;
#pragma omp target enter data map(to : v)
#pragma omp target enter data map(to : v)
  poke(data, 2);
#pragma omp target exit data map(delete : alias[0 : 1]) map(from : v)
  EXPECT_EQ(data[0], 2);
  EXPECT(!present(&v) && !present(data));
}

int main(int argc, char** argv) {
  CASE(the_default_mapper_copies_deeply);
  CASE(an_implicit_map_uses_the_default_mapper);
  CASE(a_named_mapper_replaces_the_default);
  CASE(map_types_combine_with_the_mappers);
  CASE(references_are_counted_through_a_mapper);
  CASE(updates_go_through_the_mapper);
  CASE(a_mapper_calls_the_mappers_of_its_members);
  CASE(mappers_nest_through_arrays);
  CASE(elements_may_be_empty_or_share_their_data);
  CASE(delete_reaches_every_element);
  CASE(a_mapper_covers_a_long_array);
  CASE(members_of_a_mapper_have_their_own_map_types);
  CASE(a_mapper_may_name_only_the_pointee);
  CASE(from_beside_delete_goes_through_the_mapper);
  return finish();
}
