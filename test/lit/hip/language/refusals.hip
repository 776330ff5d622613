// What the language lacks, or cannot give the same meaning in every pass, does not compile.
//
// NO-KERNEL: it only compiles.
// REQUIRES: compiler
// RUN: %hipcc -c %s -o %t.o -DT=float
// RUN: not %hipcc -c %s -o %t.o -DLAYOUT 2>&1 | FileCheck %s --check-prefix=LAYOUT
// RUN: not %hipcc -c %s -o %t.o -DGRID 2>&1 | FileCheck %s --check-prefix=GRID
// RUN: not %hipcc -c %s -o %t.o -DTILE 2>&1 | FileCheck %s --check-prefix=TILE
// RUN: %if !cuda %{ not %hipcc -c %s -o %t.o -DMODE 2>&1 | FileCheck %s --check-prefix=MODE %}
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_runtime.h>

#if defined(__CUDACC_RTC__) || defined(__GANTRY_RTC__)
#error this is not compiled at run time
#endif

// A program's own version of an intrinsic is no clash.
__device__ int __mul24(unsigned a, unsigned b) {
  return a * b;
}

int max(int a, int b) {
  return a < b ? b : a;
}

__global__ void kernel(float* x) {
  *x = max(__mul24(*x, warpSize), 0);
#if defined(LAYOUT)
  // LAYOUT: error: {{.*}}constant expression
  constexpr int kLanes = warpSize;
#elif defined(GRID)
  // GRID: error: no member named 'sync'
  cooperative_groups::this_grid().sync();
#elif defined(TILE)
  // TILE: error: {{.*}}a tile cannot be larger than this device's warp
  cooperative_groups::tiled_partition<128>(cooperative_groups::this_thread_block());
#elif defined(MODE)
  // MODE: error: use of undeclared identifier '__fadd_ru'
  *x = __fadd_ru(*x, 1);
#endif
}
