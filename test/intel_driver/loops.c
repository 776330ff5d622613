// Kernels that must fit in the registers of Intel's data-centre GPUs.
enum { kCount = 1 << 16 };

static void plain_loop(long count, double* y, const double* x) {
#pragma omp target teams distribute parallel for map(to : x[ : count]) map(y[ : count])
  for (long i = 0; i < count; i++) {
    y[i] += 2 * x[i];
  }
}

static double dot_product(long count, const double* x, const double* y) {
  double sum = 0;
#pragma omp target teams distribute parallel for map(to : x[ : count], y[ : count]) \
    reduction(+ : sum)
  for (long i = 0; i < count; i++) {
    sum += x[i] * y[i];
  }
  return sum;
}

static float single_dot_product(int count, const float* x, const float* y) {
  float sum = 0;
#pragma omp target teams distribute parallel for map(to : x[ : count], y[ : count]) \
    reduction(+ : sum)
  for (int i = 0; i < count; i++) {
    sum += x[i] * y[i];
  }
  return sum;
}

int main(void) {
  static double x[kCount], y[kCount];
  static float u[kCount], v[kCount];
  plain_loop(kCount, y, x);
  return dot_product(kCount, x, y) != single_dot_product(kCount, u, v);
}
