// A program in two parts, each with a kernel. The first calls into the second on the device.
#include <stdio.h>

#pragma omp begin declare target
extern int scale;
int scaled(int value);
#pragma omp end declare target

int sum_below(int limit);

#ifdef LIBRARY

#pragma omp begin declare target
int scale = 3;

int scaled(int value) {
  return scale * value;
}
#pragma omp end declare target

int sum_below(int limit) {
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < limit; i++) {
    sum += scaled(i);
  }
  return sum;
}

#else

int main(void) {
  int value = 7;
#pragma omp target map(value)
#ifdef SEPARATE_IMAGES
  value += 17;
#else
  value = scaled(value) + scale;
#endif
  printf("%d %d\n", value, sum_below(100));
}

#endif
