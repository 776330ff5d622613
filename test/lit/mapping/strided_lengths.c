// Strided updates whose lengths are not constants, or that lie in a struct. The compiler describes
// these differently from the plain ones, unless our plugin does it instead.
// REQUIRES: compiler, host
// DEFINE: %{plain} = %cached %clang -O2 -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu -nogpulib \
// DEFINE:   -I%S/../include -idirafter %build/lib/gantry/%clang/include -L%build/lib \
// DEFINE:   -L%build/lib/gantry/%clang -Wl,-rpath,%build/lib
// UNSUPPORTED: stock-library
// Stock takes the size in bytes for a count of dimensions, and the struct's address for the
// array's.
// RUN: %{plain} %s -o %t && %run %t

#include "expect.h"

enum { kRows = 6, kColumns = 10, kCells = kRows * kColumns };

static volatile int three = 3;

static void number(int* cells, int first) {
  for (int i = 0; i < kCells; i++) {
    cells[i] = first + i;
  }
}

static bool in_block(long cell) {
  const long row = cell / kColumns, column = cell % kColumns;
  return row >= 1 && row < 4 && column >= 2 && column < 5;
}

static void a_block_of_variable_size(void) {
  int grid[kRows][kColumns];
  int* cells = &grid[0][0];
  const int n = three;
  number(cells, 0);
#pragma omp target data map(grid)
  {
#pragma omp target
    grid[0][0] += 0;
    number(cells, 100);
#pragma omp target update to(grid[1 : n][2 : n])
#pragma omp target update to(grid[0 : n][1 : n - 3])
  }
  EXPECT_EACH(i, kCells, cells[i], i + (in_block(i) ? 100 : 0));
}

static void a_step_through_a_pointer(void) {
  SKIP_IF(has_feature("clang-19"), "clang 19 drops the step of a one-dimensional section");
  int cells[kCells];
  int* pointer = cells;
  const int n = three;
  number(cells, 0);
#pragma omp target data map(cells)
  {
    number(cells, 100);
#pragma omp target update to(pointer[1 : n : 4])
  }
  EXPECT_EACH(i, kCells, cells[i], i + (i == 1 || i == 5 || i == 9 ? 100 : 0));
}

static void a_block_of_a_member(void) {
  SKIP_IF(has_feature("clang-19"), "clang 19 loses the description of a member's section");
  struct {
    long before;
    int grid[kRows][kColumns];
  } holder = {7};
  int* cells = &holder.grid[0][0];
  number(cells, 0);
#pragma omp target data map(holder)
  {
    number(cells, 100);
#pragma omp target update to(holder.grid[1 : 3][2 : 3])
  }
  EXPECT_EQ(holder.before, 7);
  EXPECT_EACH(i, kCells, cells[i], i + (in_block(i) ? 100 : 0));
}

int main(int argc, char** argv) {
  CASE(a_block_of_variable_size);
  CASE(a_step_through_a_pointer);
  CASE(a_block_of_a_member);
  return finish();
}
