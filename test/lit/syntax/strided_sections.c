// Sections of a target update that clang describes wrongly, or takes for contiguous.
// RUN: %cc %s -o %t && %run %t
// UNSUPPORTED: stock-library
// Stock moves only the first of adjacent elements.

#include "expect.h"

enum { kSide = 6, kCells = kSide * kSide * kSide };

static volatile int two = 2, three = 3;
static int cube[kSide][kSide][kSide];
static int* const cells = &cube[0][0][0];

// Afterwards each of the device's cells holds 1, and each of the host's 0.
static void mark_on_device(int* first, int count) {
#pragma omp target enter data map(alloc : first[0 : count])
#pragma omp target
  for (int i = 0; i < count; i++) {
    first[i] = 1;
  }
  memset(first, 0, count * sizeof *first);
}

static bool in(long index, int lower, int count, int step) {
  return index >= lower && (index - lower) % step == 0 && (index - lower) / step < count;
}

#define PLANE(...) in(i / (kSide * kSide), __VA_ARGS__)
#define ROW(...) in(i / kSide % kSide, __VA_ARGS__)
#define COLUMN(...) in(i % kSide, __VA_ARGS__)
#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define EXPECT_MOVES(wanted, ...)       \
  memset(cube, 0, sizeof cube);         \
  PRAGMA(omp target update __VA_ARGS__) \
  PRAGMA(omp taskwait)                  \
  EXPECT_EACH(i, kCells, cells[i], (wanted))

// The formatter would join two colons into one token.
// clang-format off
static void offsets_with_steps(void) {
  EXPECT_MOVES(PLANE(1, 2, 3) && ROW(2, 2, 2) && COLUMN(1, 3, 2),
               from(cube[1 : 2 : 3][2 : 2 : 2][1 : 3 : 2]));
  EXPECT_MOVES(PLANE(1, 3, 2), from(cube[1 : 3 : 2]));
  EXPECT_MOVES(PLANE(2, 2, 3) && ROW(1, 2, 3),
               from(cube[two : two : three][1 : two : three][0 : kSide]));
}

static void lengths_that_might_be_whole(void) {
  EXPECT_MOVES(COLUMN(0, 3, 1), from(cube[0 : kSide][0 : kSide][0 : three]));
  EXPECT_MOVES(PLANE(0, 2, 1) && ROW(0, 3, 1), from(cube[0 : two][0 : three]));
  EXPECT_MOVES(false, from(cube[0 : two][0 : three - 3][0 : 2]));
}

static void subscripts_among_sections(void) {
  EXPECT_MOVES(PLANE(3, 1, 1) && ROW(1, 2, 2) && COLUMN(2, 2, 1),
               from(cube[three][1 : 2 : 2][2 : 2]));
  EXPECT_MOVES(PLANE(1, 2, 2) && ROW(3, 1, 1) && COLUMN(0, 2, 3),
               from(cube[1 : 2 : 2][three][0 : 2 : 3]));
  EXPECT_MOVES(PLANE(1, 4, 1) && ROW(2, 1, 1) && COLUMN(5, 1, 1), from(cube[1 : 4][2][5]));
  EXPECT_MOVES(PLANE(4, 1, 1) && ROW(2, 1, 1) && COLUMN(1, 3, 2), from(cube[4][2][1 : 3 : 2]));
}

static void omitted_bounds(void) {
  EXPECT_MOVES(PLANE(1, 3, 2) && ROW(0, 2, 1) && COLUMN(0, 2, 4),
               from(cube[1 : 3 : 2][ : 2][ : : 4]));
  EXPECT_MOVES(ROW(2, 4, 1) && COLUMN(3, 3, 1), from(cube[0 : kSide][two : ][three : ]));
}

static void through_pointers(void) {
  int* flat = cells;
  int (*planes)[kSide][kSide] = cube;
  int* halves[2] = {cells, cells + kCells / 2};
  EXPECT_MOVES(in(i, 5, 20, 7), from(flat[5 : 20 : 7]));
  EXPECT_MOVES(in(i, 7, 3, 2), from((flat + 2)[5 : 3 : 2]));
  EXPECT_MOVES(PLANE(1, 2, 2) && ROW(1, 2, 1), from(planes[1 : 2 : 2][1 : 2]));
  EXPECT_MOVES(in(i, kCells / 2 + 1, 4, 3), from(halves[1][1 : 4 : three]));
  EXPECT_MOVES(i < 6, from(([two][three])flat));
}

static void variable_length_rows(void) {
  const int side = two * three;
  int (*planes)[side][side] = (void*)cube;
  EXPECT_MOVES(PLANE(1, 2, 2) && ROW(1, 3, 2) && COLUMN(2, 4, 1),
               from(planes[1 : 2 : 2][1 : : 2][2 : ]));
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    EXPECT_MOVES(PLANE(0, 2, 1) && COLUMN(1, 2, 3), from(planes[0 : 2][ : ][1 : : 3]));
  }
}

static void several_items_and_clauses(void) {
  int *low = cells, *high = cells + 100, *last = cells + 200;
  EXPECT_MOVES(in(i, 1, 5, 2) || in(i, 100, 4, 1) || in(i, 202, 3, 3),
               from(low[1 : 5 : 2], high[0 : 4]) from(present : last[2 : 3 : 3]));
  for (int repeat = 0; repeat < 3; repeat++) {
    EXPECT_MOVES(in(i, repeat, 5, 2) || in(i, 100, 3, 3),
                 from(low[repeat : 5 : two], high[0 : three : 3]) nowait depend(out : low));
  }
  EXPECT_MOVES(in(i, 1, 5, 2), from(low[1 : 5 : 2]) device(omp_get_default_device()) if (two));
  const int* no_length = NULL;
  EXPECT_MOVES(false, from(low[1 : *no_length : 2]) if (no_length != NULL));
}

static int calls;

static int counted(int value) {
  calls++;
  return value;
}

static void each_expression_is_evaluated_once(void) {
  EXPECT_MOVES(PLANE(1, 1, 1) && ROW(1, 2, 3) && COLUMN(2, 2, 2),
               from(cube[counted(1)][counted(1) : counted(2) : counted(3)]
                        [counted(2) : : counted(2)]));
  EXPECT_EQ(calls, 6);
}

static void members(void) {
  struct {
    int before, grid[4][4], between, line[8], after;
  } holder;
  struct {
    int* data;
  } view = {holder.line}, *indirect = &view;
  int* all = (int*)&holder;
  mark_on_device(all, 27);
#pragma omp target update from(holder.before, holder.grid[1 : 2 : 2][1 : 2], holder.after) \
    from(holder.line[1 : 2 : 2], indirect->data[4 : 2 : 3])
  EXPECT_EACH(i, 27, all[i],
              in(i, 0, 2, 26) || in(i, 6, 2, 1) || in(i, 14, 2, 1) || in(i, 19, 2, 2) ||
                  in(i, 22, 2, 3));
#pragma omp target exit data map(delete : all[0 : 27])
}
// clang-format on

// The number of records equals the bytes of the first dimension here.
static void bytes_to_the_device(void) {
  char bytes[5][1][1] = {0}, seen[5];
#pragma omp target data map(to : bytes)
  {
    memset(bytes, 1, sizeof bytes);
#pragma omp target update to(bytes[0 : 5 : 1][0 : 1][0 : 1])
#pragma omp target map(from : seen)
    for (int i = 0; i < 5; i++) {
      seen[i] = bytes[i][0][0];
    }
  }
  EXPECT_EACH(i, 5, seen[i], 1);
}

typedef struct {
  int moved, kept;
} Pair;
#pragma omp declare mapper(first : Pair pair) map(pair.moved)

static void elements_with_a_mapper(void) {
  Pair pairs[3][4];
  int* all = &pairs[0][0].moved;
  mark_on_device(all, 24);
#pragma omp target update from(mapper(first) : pairs[0 : 2 : 2][1 : two])
  EXPECT_EACH(i, 24, all[i], in(i, 2, 2, 2) || in(i, 18, 2, 2));
#pragma omp target exit data map(delete : all[0 : 24])
}

int main(int argc, char** argv) {
  mark_on_device(cells, kCells);
  CASE(offsets_with_steps);
  CASE(lengths_that_might_be_whole);
  CASE(subscripts_among_sections);
  CASE(omitted_bounds);
  CASE(through_pointers);
  CASE(variable_length_rows);
  CASE(several_items_and_clauses);
  CASE(each_expression_is_evaluated_once);
  CASE(members);
  CASE(bytes_to_the_device);
  CASE(elements_with_a_mapper);
#pragma omp target exit data map(delete : cube)
  return finish();
}
