// A light loop under collapse(3) should not pay for divisions to recover its indices.
#include "bench/patterns/pattern.h"

static void difference(int vars, int rows, int cols, const double* in, double* out) {
#pragma omp target teams distribute parallel for collapse(3)
  for (int v = 0; v < vars; v++) {
    for (int r = 0; r < rows; r++) {
      for (int c = 0; c < cols; c++) {
        out[(v * rows + r) * cols + c] =
            (in[(v * rows + r) * (cols + 1) + c + 1] - in[(v * rows + r) * (cols + 1) + c]) * 0.5;
      }
    }
  }
}

int main(void) {
  int vars = opaque(4), rows = opaque(800), cols = opaque(1600);
  int n = vars * rows * cols, m = vars * rows * (cols + 1);
  double* in = malloc(m * sizeof *in);
  double* out = calloc(n, sizeof *out);
  for (int i = 0; i < m; i++) {
    in[i] = (double)i * i;
  }
#pragma omp target enter data map(to : in[0 : m], out[0 : n])
  MEASURE(best, 200, difference(vars, rows, cols, in, out));
#pragma omp target exit data map(from : out[0 : n])
  bool is_right = true;
  for (int i = 0; i < n; i++) {
    is_right &= out[i] == i + i / cols + 0.5;
  }
  return report("collapsed_difference", best, is_right);
}
