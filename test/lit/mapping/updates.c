// target update: whole items, sections, and sections with strides.
// RUN: %cc %s -o %t && %run %t

#include "device_memory.h"

enum { ROWS = 6, COLUMNS = 10, CELLS = ROWS * COLUMNS };

// Each cell starts with its number on the host, and with 1000 more on the device.
static int grid[ROWS][COLUMNS];
static int* const cells = &grid[0][0];
static int on_device[CELLS];

static void start(void) {
  count_from(1000, cells, CELLS);
#pragma omp target enter data map(always, to : grid)
  count_from(0, cells, CELLS);
}

static void stop(void) {
  download(on_device, device_address(grid), sizeof grid);
#pragma omp target exit data map(delete : grid)
}

static bool in_section(long index, int first, int count, int step) {
  return index >= first && (index - first) % step == 0 && (index - first) / step < count;
}

#define ROW_IN(...) in_section(i / COLUMNS, __VA_ARGS__)
#define COLUMN_IN(...) in_section(i % COLUMNS, __VA_ARGS__)
#define EXPECT_UPLOADED(moved) EXPECT_EACH(i, CELLS, on_device[i], (moved) ? i : 1000 + i)
#define EXPECT_DOWNLOADED(moved) EXPECT_EACH(i, CELLS, cells[i], (moved) ? 1000 + i : i)

static void a_kernel_sees_an_update(void) {
  int x = 1;
#pragma omp target data map(to : x)
  {
    x = 2;
#pragma omp target update to(x)
#pragma omp target map(alloc : x)
    x *= 10;
    EXPECT_EQ(x, 2);
#pragma omp target update from(x)
    EXPECT_EQ(x, 20);
  }
}

static void what_is_absent_is_left_alone(void) {
  int x = 1;
#pragma omp target update to(x)
#pragma omp target update from(x)
  EXPECT_EQ(x, 1);
  EXPECT(!present(&x));
}

static void one_construct_moves_sections_both_ways(void) {
  start();
  int* up = grid[1];
  int* down = grid[4];
#pragma omp target update to(up[2 : 5]) from(down[0 : 3])
#pragma omp target update to(grid) if (grid[0][0] != 0)
  stop();
  EXPECT_UPLOADED(i >= 12 && i < 17);
  EXPECT_DOWNLOADED(i >= 40 && i < 43);
}

static void a_block_of_rows_and_columns(void) {
  SKIP_ON_STOCK("moves only the first of adjacent elements");
  start();
#pragma omp target update to(grid[1 : 3][2 : 4])
  stop();
  EXPECT_UPLOADED(ROW_IN(1, 3, 1) && COLUMN_IN(2, 4, 1));
}

static void one_column(void) {
  start();
#pragma omp target update from(grid[0 : ROWS][7 : 1])
  stop();
  EXPECT_DOWNLOADED(COLUMN_IN(7, 1, 1));
}

static void steps_in_both_dimensions(void) {
  start();
#pragma omp target update from(grid[0 : 3 : 2][0 : 4 : 3])
  stop();
  EXPECT_DOWNLOADED(ROW_IN(0, 3, 2) && COLUMN_IN(0, 4, 3));
}

// The same in an outer dimension cannot be recovered from what clang passes.
static void an_offset_and_a_step_in_the_last_dimension(void) {
  SKIP_ON_STOCK("multiplies the offset by the step");
  start();
#pragma omp target update to(grid[2 : 2][1 : 3 : 3])
  stop();
  EXPECT_UPLOADED(ROW_IN(2, 2, 1) && COLUMN_IN(1, 3, 3));
}

static void a_step_in_one_dimension(void) {
  SKIP_IF(has_feature("clang-19"), "clang 19 drops the step of a one-dimensional section");
  SKIP_ON_STOCK("multiplies the offset by the step");
  int line[COLUMNS];
  count_from(1000, line, COLUMNS);
#pragma omp target data map(to : line)
  {
    count_from(0, line, COLUMNS);
#pragma omp target update from(line[1 : 4 : 2])
  }
  EXPECT_EACH(i, COLUMNS, line[i], in_section(i, 1, 4, 2) ? 1000 + i : i);
}

static void a_box_in_three_dimensions(void) {
  SKIP_ON_STOCK("moves only the first of adjacent elements");
  int cube[4][5][6];
  int* flat = &cube[0][0][0];
  count_from(1000, flat, 120);
#pragma omp target data map(to : cube)
  {
    count_from(0, flat, 120);
#pragma omp target update from(cube[1 : 2][0 : 3 : 2][2 : 3])
  }
  for (int i = 0; i < 120; i++) {
    bool moved =
        in_section(i / 30, 1, 2, 1) && in_section(i / 6 % 5, 0, 3, 2) && in_section(i % 6, 2, 3, 1);
    EXPECT_EQ(flat[i], moved ? 1000 + i : i);
  }
}

static void a_strided_item_beside_a_plain_one(void) {
  SKIP_ON_STOCK("moves only the first of adjacent elements");
  int x = 1;
  start();
#pragma omp target data map(alloc : x)
  {
#pragma omp target update to(grid[0 : 2][3 : 2], x)
    EXPECT_EQ(peek(&x), 1);
  }
  stop();
  EXPECT_UPLOADED(ROW_IN(0, 2, 1) && COLUMN_IN(3, 2, 1));
}

int main(int argc, char** argv) {
  CASE(a_kernel_sees_an_update);
  CASE(what_is_absent_is_left_alone);
  CASE(one_construct_moves_sections_both_ways);
  CASE(a_block_of_rows_and_columns);
  CASE(one_column);
  CASE(steps_in_both_dimensions);
  CASE(an_offset_and_a_step_in_the_last_dimension);
  CASE(a_step_in_one_dimension);
  CASE(a_box_in_three_dimensions);
  CASE(a_strided_item_beside_a_plain_one);
  return finish();
}
