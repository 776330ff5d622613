// The headers of types serve a compiler that knows nothing of HIP, and the vectors serve C.
//
// NO-KERNEL: the program has none.
// REQUIRES: compiler
// DEFINE: %{flags} = -Wall -Wextra -Werror -I%build/lib/gantry/compiler/language/compatibility
// RUN: %clang -xc -std=c99 %{flags} %s -o %t.c && %t.c
// RUN: %clang -xc++ -std=c++11 %{flags} %s -o %t -lm && %t
// RUN: c++ -xc++ -std=c++11 %{flags} %s -o %t.other && %t.other
#include <hip/hip_vector_types.h>

#ifdef __cplusplus
#include <cuComplex.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_complex.h>
#include <hip/hip_fp8.h>

static bool all_is_right() {
  const half2 pair = __floats2half2_rn(1.5f, 2049) * __float2half2_rn(2);
  return pair.x == 3 && pair.y == 4096 && hip_bfloat16(257) == 256 && __hip_fp8_e4m3(1000) == 448 &&
         hipCabs(cuCmul({3, 4}, {0, 2})) == 10 && (make_int2(1, 2) * 3).y == 6 && dim3(7).z == 1;
}
#else
static int all_is_right(void) {
  const dim3 grid = {1, 2, 3};
  return grid.z == 3 && make_float4(1, 2, 3, 4).w == 4 && __alignof__(float4) == 16;
}
#endif

int main(void) {
  return !all_is_right();
}
