#include "variables.h"

static __global__ void kernel(int term) {
  shared_total += term + shared_table[2];
  shared_by_type<long> += term;
  shared_managed += term;
  own += term;
}

void add_in_other_file(int term) {
  kernel<<<1, 1>>>(term);
}

int read_in_other_file() {
  int value = 0;
  return hipMemcpyFromSymbol(&value, own, sizeof value) == hipSuccess ? value : -1;
}

#ifdef RELOCATABLE
__constant__ int factor;
__device__ int products;

__device__ int scale(int value) {
  return factor * value;
}
#endif
