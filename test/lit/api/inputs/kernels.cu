// What users of NVRTC and hipRTC write. It includes no header of the system's.
#include <cuComplex.h>
#include <hip/hip_runtime.h>

#include "kernel_types.h"

// With no system header in the way, a source may define these as it likes.
typedef long long int64_t;
namespace std {
template <class Real>
struct complex {
  Real re, im;
  __device__ complex operator*(complex z) const {
    return {re * z.re - im * z.im, re * z.im + im * z.re};
  }
};
}  // namespace std

// ---- Names --------------------------------------------------------------------------------------

template <class Value>
__global__ void square(Value* value);

template <class Value>
__global__ void square(Value* value) {
  *value = *value * *value;
}

namespace outer::inner {
template <class Value, int kNumber, char kLetter = ' '>
__global__ void tell(int* out) {
  *out = sizeof(Value) * 10000 + kNumber * 1000 + kLetter;
}
}  // namespace outer::inner

__global__ void overloaded(int* out) {
  *out = 1;
}

static __global__ void overloaded(int* out, int) {
  *out = 2;
}

namespace {
__global__ void unnamed(int* out) {
  *out = 3;
}
}  // namespace

extern "C" __global__ void from_options(T* out) {
  *out = N + 0.5;
}

// ---- Variables ----------------------------------------------------------------------------------

__constant__ int weights[3] = {1, 2, 3};
__device__ int calls = 10;
static __constant__ int hidden_factor = 1;
namespace outer {
template <class Value>
__device__ Value bias = 5;
}

extern "C" __global__ void weigh(int* out) {
  out[threadIdx.x] = weights[threadIdx.x] * hidden_factor + outer::bias<int>;
  atomicAdd(&calls, 1);
}

// ---- Arguments and grids ------------------------------------------------------------------------

extern "C" __global__ void take_all(char c, Mixed mixed, bool yes, Large large, Empty, Odd odd,
                                    short s, float4 vector, float f, double* out) {
  // Each thread has a copy of its own.
  large.values[199 - threadIdx.x] += 1000;
  out += 4 * threadIdx.x;
  out[0] = c + s + f + (yes ? 1000 : 0);
  out[1] = mixed.weight * mixed.tag + mixed.offset;
  out[2] = large.values[198] + large.values[199] + *large.extra + large.last;
  out[3] = odd.letters[2] + vector.x * vector.w;
}

extern "C" __global__ void take_one(Large large) {
  *const_cast<int*>(large.extra) = large.values[199];
}

extern "C" __global__ void take_huge(Huge first, int* out, const Huge second, Large large) {
  large.values[threadIdx.x] += first.values[2499 - threadIdx.x];
  out[threadIdx.x] = large.values[threadIdx.x] + second.values[threadIdx.x];
}

extern "C" __global__ void take_none() {
  calls = -1;
}

extern "C" __global__ void locate(int2* out) {
  const dim3 threads = blockDim;
  const uint3 block = blockIdx;
  const unsigned first =
      ((block.z * gridDim.y + block.y) * gridDim.x + block.x) * threads.x * threads.y * threads.z;
  out[first + (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x] =
      make_int2(digits(threadIdx.x, threadIdx.y, threadIdx.z),
                digits(block.x, block.y, block.z) * 10 + gridDim.z);
}

// ---- Blocks and warps ---------------------------------------------------------------------------

template <class Value>
__device__ Value* dynamic_memory() {
  extern __shared__ __align__(8) unsigned char bytes[];
  return reinterpret_cast<Value*>(bytes);
}

__device__ __noinline__ int sum_of_block(int value) {
  int* partial = dynamic_memory<int>();
  partial[threadIdx.x] = value;
  for (unsigned stride = blockDim.x / 2; stride > 0; stride /= 2) {
    __syncthreads();
    if (threadIdx.x < stride) {
      partial[threadIdx.x] += partial[threadIdx.x + stride];
    }
  }
  __syncthreads();
  const int sum = partial[0];
  __syncthreads();
  return sum;
}

// A local array, static memory and two names for the dynamic memory all outlast the barriers.
extern "C" __global__ void normalize(int* __restrict__ values) {
  extern __shared__ int same_memory[];
  __shared__ int first;
  int& own = values[blockIdx.x * blockDim.x + threadIdx.x];
  int multiples[4];
  for (int i = 0; i < 4; ++i) {
    multiples[(i + own) % 4] = own * i;
  }
  if (threadIdx.x == 0) {
    first = own;
  }
  const int sum = sum_of_block(own);
  const int count = sum_of_block(1);
  own = sum + count - same_memory[0] + first + multiples[(2 + own) % 4];
}

extern "C" __global__ void __launch_bounds__(64, 2) transpose(float* matrix, int side) {
  __shared__ float tile[8][9];
  if (threadIdx.x >= side || threadIdx.y >= side) {
    return;
  }
  float& element = matrix[threadIdx.y * side + threadIdx.x];
  tile[threadIdx.y][threadIdx.x] = element;
  __syncthreads();
  element = tile[threadIdx.x][threadIdx.y];
}

extern "C" __global__ void cooperate(double* out) {
  const unsigned lane = threadIdx.x % warpSize;
  double sum = threadIdx.x;
  for (int delta = warpSize / 2; delta > 0; delta /= 2) {
    sum += __shfl_down_sync(0xffffffff, sum, delta);
  }
  out += 6 * threadIdx.x;
  out[0] = __shfl_sync(0xffffffff, sum, 0);
  out[1] = __shfl_xor_sync(0xffffffff, threadIdx.x, 1);
  out[2] = __shfl_up_sync(0xffffffff, threadIdx.x, 3, 8);
  out[3] = __popcll(__ballot_sync(0xffffffff, lane % 4 == 0));
  out[4] = __any_sync(0xffffffff, threadIdx.x == 0) + 2 * __all_sync(0xffffffff, threadIdx.x > 0);
  out[5] = __syncthreads_count(threadIdx.x % 3 == 0);
}

// It ends only if a later block runs while the first does.
extern "C" __global__ void meet(int* arrived) {
  atomicAdd(arrived, 1);
  while (atomicAdd(arrived, 0) < gridDim.x) {
  }
}

// ---- Atomics ------------------------------------------------------------------------------------

// As older sources define it for themselves.
__device__ double atomicMax(double* address, double value) {
  auto* bits = reinterpret_cast<unsigned long long*>(address);
  unsigned long long old = *bits;
  for (unsigned long long assumed = ~old; assumed != old && __longlong_as_double(old) < value;) {
    assumed = old;
    old = atomicCAS(bits, assumed, __double_as_longlong(value));
  }
  return __longlong_as_double(old);
}

template <class Value>
__device__ void add_by_swapping(Value* address) {
  for (Value old = 0, found; (found = atomicCAS(address, old, old + 1)) != old;) {
    old = found;
  }
}

extern "C" __global__ void accumulate(Totals* totals) {
  __shared__ int block_sum;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x == 0) {
    atomicExch(&block_sum, 0);
    add_by_swapping(&totals->swaps);
    add_by_swapping(&totals->double_swaps);
  }
  __syncthreads();
  atomicAdd(&block_sum, i);
  atomicMin(&totals->least, 5 - i);
  atomicMax(&totals->most, i - 5);
  atomicOr(&totals->bits, 1 << i % 20);
  atomicMax(&totals->unsigned_most, 0U - i);
  atomicInc(&totals->wrapped, 9);
  atomicMin(&totals->long_least, -(int64_t{i} << 32));
  atomicAdd(&totals->long_sum, 1ULL << 32);
  atomicAdd(&totals->float_sum, 1);
  atomicMin(&totals->float_least, -0.5F * i);
  atomicMax(&totals->float_most, 0.5F * i);
  atomicAdd(&totals->double_sum, 0.25);
  atomicMin(&totals->double_least, -0.25 * i);
  atomicMax(&totals->double_most, 0.25 * i);
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) {
    atomicSub(&totals->sum, -block_sum);
  }
}

// ---- The rest of the library --------------------------------------------------------------------

#ifdef MATHS
template <class Real>
__global__ void evaluate(Real x, Real y, Real* out) {
  static_assert(sizeof(sin(x)) == sizeof x && sizeof(pow(x, y)) == sizeof x, "no overload");
  int n = 0;
#define STORE(formula) *out++ = formula;
  EACH_FORMULA(STORE)
  *out++ = n;
  *out++ = rsqrt(x) + __expf(y) + min(x, y) + max(n, 7U);
  *out++ = cuCabs(cuCdiv(make_cuDoubleComplex(3, 4), make_cuDoubleComplex(0, y)));
}
#endif

extern "C" __global__ void insist(int value) {
  assert(value > 0);
}

// An expression is read as if it stood here.
using namespace outer;
using std::complex;
using Alias = unsigned short;
#define SQUARE_OF(type) square<type>

extern "C" __global__ void count_rows(int* count) {
  if (blockIdx.y == gridDim.y - 1 && threadIdx.y == blockDim.y - 1) {
    *count = gridDim.y * blockDim.y;
  }
}
