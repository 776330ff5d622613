// Conjugate gradients: three short kernels an iteration, two of them reductions that the host
// needs. The row is one whole solve, with the matrix already on the device.
#include "bench/apps/cg.h"

#include "bench/offload.h"

static void solve(int n, const int* starts, const int* columns, const double* values,
                  const double* b, double* x, double* r, double* p, double* q) {
  double rr = 0;
#pragma omp target teams distribute parallel for reduction(+ : rr)
  for (int i = 0; i < n; ++i) {
    const double value = b[i];
    x[i] = 0;
    r[i] = value;
    p[i] = value;
    rr += value * value;
  }

  const double enough = kTolerance * rr;
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    double pq = 0;
#pragma omp target teams distribute parallel for reduction(+ : pq)
    for (int i = 0; i < n; ++i) {
      double sum = 0;
      for (int k = starts[i]; k < starts[i + 1]; ++k) {
        sum += values[k] * p[columns[k]];
      }
      pq += p[i] * sum;
      q[i] = sum;
    }

    const double alpha = rr / pq;
    double next_rr = 0;
#pragma omp target teams distribute parallel for reduction(+ : next_rr)
    for (int i = 0; i < n; ++i) {
      const double residual = r[i] - alpha * q[i];
      x[i] += alpha * p[i];
      r[i] = residual;
      next_rr += residual * residual;
    }
    if (next_rr <= enough) {
      return;
    }

    const double beta = next_rr / rr;
    rr = next_rr;
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; ++i) {
      p[i] = r[i] + beta * p[i];
    }
  }
}

int main(int argc, char** argv) {
  const Poisson problem(wants_small_size(argc, argv));
  require_device();
  const int n = problem.rows;
  const size_t entries = problem.values.size();
  const int* starts = problem.starts.data();
  const int* columns = problem.columns.data();
  const double* values = problem.values.data();
  const double* b = problem.right_side.data();
  std::vector<double> solution(n), residual(n), direction(n), product(n);
  double* x = solution.data();
  double* r = residual.data();
  double* p = direction.data();
  double* q = product.data();

#pragma omp target data map(to : starts[ : n + 1], columns[ : entries], values[ : entries], \
                                b[ : n]) map(from : x[ : n])                                \
    map(alloc : r[ : n], p[ : n], q[ : n])
  measure("app_cg", 1, [&] { solve(n, starts, columns, values, b, x, r, p, q); });
  problem.check(solution);
}
