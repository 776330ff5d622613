// The twin of cg.cpp. Blocks write their sums to pinned memory, and the host adds them up. It waits
// only for the two sums of an iteration, and not for the third kernel. The second row waits for
// that too, as OpenMP must.
#include <cub/block/block_reduce.cuh>

#include "bench/apps/cg.h"
#include "bench/native.h"

constexpr int kThreads = 256;

__device__ void store_block_sum(double value, double* sums) {
  using Reduce = cub::BlockReduce<double, kThreads>;
  __shared__ Reduce::TempStorage storage;
  const double sum = Reduce(storage).Sum(value);
  if (threadIdx.x == 0) {
    sums[blockIdx.x] = sum;
  }
}

__global__ void begin(int n, const double* b, double* x, double* r, double* p, double* sums) {
  double rr = 0;
  for (int i = blockIdx.x * kThreads + threadIdx.x; i < n; i += gridDim.x * kThreads) {
    const double value = b[i];
    x[i] = 0;
    r[i] = value;
    p[i] = value;
    rr += value * value;
  }
  store_block_sum(rr, sums);
}

__global__ void multiply(int n, const int* __restrict__ starts, const int* __restrict__ columns,
                         const double* __restrict__ values, const double* __restrict__ p,
                         double* __restrict__ q, double* sums) {
  double pq = 0;
  for (int i = blockIdx.x * kThreads + threadIdx.x; i < n; i += gridDim.x * kThreads) {
    double sum = 0;
    for (int k = starts[i]; k < starts[i + 1]; ++k) {
      sum += values[k] * p[columns[k]];
    }
    pq += p[i] * sum;
    q[i] = sum;
  }
  store_block_sum(pq, sums);
}

__global__ void advance(int n, double alpha, const double* __restrict__ p,
                        const double* __restrict__ q, double* __restrict__ x,
                        double* __restrict__ r, double* sums) {
  double rr = 0;
  for (int i = blockIdx.x * kThreads + threadIdx.x; i < n; i += gridDim.x * kThreads) {
    const double residual = r[i] - alpha * q[i];
    x[i] += alpha * p[i];
    r[i] = residual;
    rr += residual * residual;
  }
  store_block_sum(rr, sums);
}

__global__ void turn(int n, double beta, const double* __restrict__ r, double* __restrict__ p) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i < n) {
    p[i] = r[i] + beta * p[i];
  }
}

int main(int argc, char** argv) {
  const Poisson problem(wants_small_size(argc, argv));
  const int n = problem.rows;
  cudaStream_t stream = make_stream();
  const int* starts = upload(problem.starts, stream);
  const int* columns = upload(problem.columns, stream);
  const double* values = upload(problem.values, stream);
  const double* b = upload(problem.right_side, stream);
  double* x = allocate_on_device<double>(n);
  double* r = allocate_on_device<double>(n);
  double* p = allocate_on_device<double>(n);
  double* q = allocate_on_device<double>(n);

  int multiprocessors = 0;
  ok(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  const int blocks = std::min(blocks_for(n, kThreads), 8 * multiprocessors);
  double* sums = allocate_pinned<double>(blocks);
  auto await_sum = [&] {
    ok(cudaStreamSynchronize(stream));
    double total = 0;
    for (int block = 0; block < blocks; ++block) {
      total += sums[block];
    }
    return total;
  };

  auto solve = [&](bool always_waits) {
    begin<<<blocks, kThreads, 0, stream>>>(n, b, x, r, p, sums);
    double rr = await_sum();
    const double enough = kTolerance * rr;
    for (int iteration = 0; iteration < kMostIterations; ++iteration) {
      multiply<<<blocks, kThreads, 0, stream>>>(n, starts, columns, values, p, q, sums);
      const double alpha = rr / await_sum();
      advance<<<blocks, kThreads, 0, stream>>>(n, alpha, p, q, x, r, sums);
      const double next_rr = await_sum();
      if (next_rr <= enough) {
        return;
      }
      turn<<<blocks_for(n, kThreads), kThreads, 0, stream>>>(n, next_rr / rr, r, p);
      if (always_waits) {
        ok(cudaStreamSynchronize(stream));
      }
      rr = next_rr;
    }
  };
  measure("app_cg", 1, [&] { solve(false); });
  measure("waiting_cg", 1, [&] { solve(true); });

  std::vector<double> solution(n);
  copy_async(solution.data(), x, n, stream);
  ok(cudaStreamSynchronize(stream));
  problem.check(solution);
}
