// What is left of OpenMP in everyday kernels, once the link has dropped the barriers that it can.
// REQUIRES: compiler, gpu
// UNSUPPORTED: O0, spirv64
//
// DEFINE: %{link} = env GANTRY_CLANG=%clang gantry-cc --offload-arch=%arch -O2 -I%S/../include
// RUN: %{link} %s -o %t -Xoffload-linker --print-after=drop-barriers 2> %t.ll && %run %t
// DEFINE: %{check} = FileCheck %s --input-file %t.ll --check-prefix
// RUN: %{check} SCALE && %{check} TILE && %{check} ROWS

#include "expect.h"

enum { kSide = 32 };

// SCALE-LABEL: define {{.*}}_scale_l
// SCALE-NOT: barrier()
// SCALE: {{rcp.approx|fdiv afn}}
// SCALE-NOT: barrier()
// SCALE: {{^[}]}}
__attribute__((noinline)) static void scale(int rows, int columns, int* a) {
#pragma omp target teams distribute parallel for collapse(2) map(a[ : rows * columns])
  for (int r = 0; r < rows; r++) {
    for (int c = 0; c < columns; c++) {
      a[r * columns + c] = r + c;
    }
  }
}

// TILE-LABEL: define {{.*}}_tile_l
// TILE-NOT: barrier()
// TILE: @__gantry_aligned_barrier()
// TILE-NOT: barrier()
// TILE: {{^[}]}}
__attribute__((noinline)) static void tile(int* a) {
#pragma omp target teams num_teams(kSide) thread_limit(kSide) map(a[ : kSide * kSide])
  {
    int row[kSide];
#pragma omp parallel
    {
      int* own = a + omp_get_team_num() * kSide + omp_get_thread_num();
      row[omp_get_thread_num()] = *own;
#pragma omp barrier
      *own = row[kSide - 1 - omp_get_thread_num()];
    }
  }
}

// One across the warps, one for the total, and one between a row and the next.
// ROWS-LABEL: define {{.*}}_rows_l
// ROWS-NOT: unaligned_barrier()
// ROWS-COUNT-3: @__gantry_aligned_barrier()
// ROWS-NOT: barrier()
// ROWS: {{^[}]}}
__attribute__((noinline)) static void rows(int count, int columns, int* a) {
#pragma omp target teams distribute map(a[ : count * columns])
  for (int r = 0; r < count; r++) {
    int sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int c = 0; c < columns; c++) {
      sum += a[r * columns + c];
    }
#pragma omp parallel for
    for (int c = 0; c < columns; c++) {
      a[r * columns + c] += sum;
    }
  }
}

int main(void) {
  static int a[kSide * kSide];
  scale(kSide, kSide, a);
  tile(a);
  rows(kSide, kSide, a);
  EXPECT_EACH(i, kSide * kSide, a[i],
              (kSide + 1) * (i / kSide) + kSide - 1 - i % kSide + kSide * (kSide - 1) / 2);
  return finish();
}
