// The workloads of ./speed. The argument names one. Each checks its answer.
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Mostly loads and stores.
static bool stream(void) {
  enum { kCount = 1 << 20, kRepeats = 8 };
  static float x[kCount];
  static float y[kCount];
  for (int i = 0; i < kCount; ++i) {
    x[i] = (float)(i % 100);
  }
#pragma omp target data map(to : x) map(tofrom : y)
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < kCount; ++i) {
      y[i] += 2 * x[i];
    }
  }
  return y[kCount - 1] == 2 * kRepeats * x[kCount - 1];
}

static bool matrix(void) {
  enum { kSize = 256 };
  static double a[kSize][kSize];
  static double product[kSize][kSize];
  for (int i = 0; i < kSize * kSize; ++i) {
    a[i / kSize][i % kSize] = 2;
  }
#pragma omp target teams distribute parallel for collapse(2) map(to : a) map(from : product)
  for (int i = 0; i < kSize; ++i) {
    for (int j = 0; j < kSize; ++j) {
      double sum = 0;
      for (int k = 0; k < kSize; ++k) {
        sum += a[i][k] * a[k][j];
      }
      product[i][j] = sum;
    }
  }
  return product[kSize - 1][3] == 4 * kSize;
}

static bool maths(void) {
  enum { kCount = 1 << 19 };
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < kCount; ++i) {
    sum += sin(i) * sin(i) + cos(i) * cos(i) + log(exp(1.0 / (i + 1))) * (i + 1);
  }
  return fabs(sum / kCount - 2) < 1e-6;
}

// The lanes of a wave go different ways.
static bool divergent(void) {
  int longest = 0;
#pragma omp target teams distribute parallel for reduction(max : longest)
  for (int start = 1; start < 100000; ++start) {
    int steps = 0;
    for (long value = start; value != 1; ++steps) {
      value = value % 2 == 0 ? value / 2 : 3 * value + 1;
    }
    longest = steps > longest ? steps : longest;
  }
  return longest == 350;
}

int main(int argc, char** argv) {
  const struct {
    const char* name;
    bool (*run)(void);
  } workloads[] = {
      {"stream", stream}, {"matrix", matrix}, {"maths", maths}, {"divergent", divergent}};
  for (size_t index = 0; argc == 2 && index < sizeof(workloads) / sizeof(*workloads); ++index) {
    if (strcmp(argv[1], workloads[index].name) == 0) {
      return workloads[index].run() ? EXIT_SUCCESS : EXIT_FAILURE;
    }
  }
  fprintf(stderr, "name a workload\n");
  return EXIT_FAILURE;
}
