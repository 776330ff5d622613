// A team for each row, with serial code between three short parallel loops, should cost what a
// block for each row does.
#include "bench/patterns/pattern.h"

static void standardise(int rows, int cols, const float* in, float* out) {
#pragma omp target teams distribute
  for (int r = 0; r < rows; r++) {
    float mean = 0, spread = 0;
#pragma omp parallel for reduction(+ : mean)
    for (int c = 0; c < cols; c++) {
      mean += in[r * cols + c];
    }
    mean /= cols;
#pragma omp parallel for reduction(+ : spread)
    for (int c = 0; c < cols; c++) {
      spread += (in[r * cols + c] - mean) * (in[r * cols + c] - mean);
    }
    float scale = 1 / sqrtf(spread / cols);
#pragma omp parallel for
    for (int c = 0; c < cols; c++) {
      out[r * cols + c] = (in[r * cols + c] - mean) * scale;
    }
  }
}

int main(void) {
  int rows = opaque(8192), cols = opaque(768), n = rows * cols;
  float* in = malloc(n * sizeof *in);
  float* out = calloc(n, sizeof *out);
  for (int i = 0; i < n; i++) {
    in[i] = i / cols % 7 + i % 2 * 4;
  }
#pragma omp target enter data map(to : in[0 : n], out[0 : n])
  MEASURE(best, 200, standardise(rows, cols, in, out));
#pragma omp target exit data map(from : out[0 : n])
  bool is_right = true;
  for (int i = 0; i < n; i++) {
    is_right &= out[i] == i % 2 * 2 - 1;
  }
  return report("row_statistics", best, is_right);
}
