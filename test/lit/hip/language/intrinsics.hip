// Operations on integers, rounding modes, vectors, atomics and C++'s library in kernels.
//
// RUN: %hipcc %s -o %t && %run %t
#include <hip/hip_vector_types.h>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <limits>

#include "on_device.h"

#define A static_cast<unsigned>(random_bits(i))
#define B static_cast<unsigned>(random_bits(i) >> 32)
#define C static_cast<unsigned>(random_bits(~i))
#define EXPECT_SEEDED(got, wanted) EXPECT_IN_BLOCK(256, got, wanted)

static long low_24(unsigned word) {
  return (word & 0x7fffff) - long{word & 0x800000};
}

static unsigned pick_bytes(uint64_t bytes, unsigned selectors) {
  const uchar4 picked =
      make_uchar4(bytes >> selectors % 8 * 8, bytes >> selectors / 16 % 8 * 8,
                  bytes >> selectors / 256 % 8 * 8, bytes >> selectors / 4096 % 8 * 8);
  return as<unsigned>(picked);
}

static void integers() {
  EXPECT_SEEDED(__mul24(A, B), int(low_24(A) * low_24(B)));
  EXPECT_SEEDED(__umul24(A, B), A % (1 << 24) * (B % (1 << 24)));
  EXPECT_SEEDED(__mul64hi(random_bits(i), int(C)), __int128(long(random_bits(i))) * int(C) >> 64);
  EXPECT_SEEDED(__hadd(int(A), int(B)), (long(int(A)) + int(B)) >> 1);
  EXPECT_SEEDED(__urhadd(A, B), (long(A) + B + 1) / 2);
  EXPECT_SEEDED(__sad(A, B, C), unsigned(labs(long(int(A)) - int(B)) + C));
  EXPECT_SEEDED(__funnelshift_l(A, B, i), random_bits(i) << i % 32 >> 32);
  EXPECT_SEEDED(__funnelshift_rc(A, B, i % 40), unsigned(random_bits(i) >> std::min(i % 40, 32L)));
  EXPECT_SEEDED(__byte_perm(A, B, C), pick_bytes(random_bits(i), C));
  EXPECT_SEEDED(as<char4>(__vmaxs4(A, B)).z, std::max(as<char4>(A).z, as<char4>(B).z));
  EXPECT_SEEDED(as<ushort2>(__vaddus2(A, B)).y, std::min((A >> 16) + (B >> 16), 65535U));
  auto total = [](char4 a, char4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; };
  EXPECT_SEEDED(__dp4a(int(A), int(B), i), total(as<char4>(A), as<char4>(B)) + i);
  EXPECT_SEEDED(as<long>(__hiloint2double(B / 4, A)), uint64_t{B / 4} << 32 | A);
  EXPECT_SEEDED(__double2hiint(i * 0.1), as<long>(i * 0.1) >> 32);
}

template <class To, class From>
__attribute__((noinline)) static To convert_in_mode(int mode, From value) {
  volatile From from = value;
  fesetround(mode);
  volatile To to = from;
  fesetround(FE_TONEAREST);
  return to;
}

template <class Integer>
static Integer saturated(long double whole) {
  using Limits = std::numeric_limits<Integer>;
  return std::clamp<long double>(whole, Limits::min(), Limits::max());
}

// Of every size from quarters, which tie, to past the largest integer.
#define REAL (float(int(A) >> i % 31) * (i % 3 == 0 ? 0.25f : float(1L << i % 41)))
#define WIDE (long(random_bits(i)) >> i % 48)

#define EXPECT_MODE(mode, to_whole, host_mode)                                      \
  EXPECT_SEEDED(__float2int_##mode(REAL), saturated<int>(to_whole(REAL)));          \
  EXPECT_SEEDED(__float2ull_##mode(REAL), saturated<uint64_t>(to_whole(REAL)));     \
  EXPECT_SEEDED(__double2uint_##mode(REAL), saturated<unsigned>(to_whole(REAL)));   \
  EXPECT_SEEDED(as<int>(__uint2float_##mode(~0U - i * i)),                          \
                as<int>(convert_in_mode<float, unsigned>(host_mode, ~0U - i * i))); \
  EXPECT_SEEDED(as<int>(__ll2float_##mode(WIDE)),                                   \
                as<int>(convert_in_mode<float>(host_mode, WIDE)));                  \
  EXPECT_SEEDED(as<long>(__ll2double_##mode(WIDE)),                                 \
                as<long>(convert_in_mode<double>(host_mode, WIDE)));                \
  EXPECT_SEEDED(as<int>(__double2float_##mode(WIDE * 1e25)),                        \
                as<int>(convert_in_mode<float>(host_mode, WIDE * 1e25)))

static void conversions_round_as_they_say() {
  EXPECT_MODE(rn, std::rint, FE_TONEAREST);
  EXPECT_MODE(rz, std::trunc, FE_TOWARDZERO);
  EXPECT_MODE(ru, std::ceil, FE_UPWARD);
  EXPECT_MODE(rd, std::floor, FE_DOWNWARD);
  EXPECT_SEEDED(__float2int_rn(as<float>(0x7fc00000 + i)), 0);
}

static void rounded_arithmetic_is_not_fused() {
  // Fused, this would be the product's rounding error.
  EXPECT_SEEDED(__fadd_rn(__fmul_rn(A, B), -float(double(float(A)) * float(B))) != 0, false);
  EXPECT_SEEDED(as<int>(__fdiv_rn(A, B)), as<int>(float(A) / float(B)));
  EXPECT_SEEDED(as<int>(__fsqrt_rn(A)), as<int>(std::sqrt(float(A))));
}

// As CUDA's helper_math.h has them, but with results that tell them from the language's.
__host__ __device__ inline int3 operator+(int3 a, int3 b) {
  return make_int3(a.x + b.x + 1000, 0, 0);
}

__host__ __device__ inline float3 operator*(int3 a, float scale) {
  return make_float3(a.x * scale, 0, 0);
}

static void vectors_have_operators() {
  auto mix = [] __host__ __device__(int i) {
    int4 v = 2 * make_int4(i, 1, 2, 3) + make_int4(1, 2, 3, i);
    v -= 1;
    v <<= make_int4(0, 1, 2, 3);
    return (-v).w + (100 / make_float2(4, 8)).y * 2 + (v == v) + 2 * (v != ~v);
  };
  EXPECT_SEEDED(mix(i), -(5 + i) * 8 + 28);
  EXPECT_EQ(mix(1), -20);
  EXPECT_SEEDED((make_int3(i, 0, 0) + make_int3(i, 0, 0)).x, 2 * i + 1000);
  EXPECT_SEEDED((make_int3(i, 0, 0) * 0.5).x * 2, i);
}

__device__ unsigned rising, falling;
__device__ float real_total;
__device__ long long lowest;
__device__ double4 table[2] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
__device__ char3 letters[2] = {{1, 2, 3}, {4, 5, 6}};

static void atomics_and_loads() {
  on_device<int>(3, 50, [] __device__(int i) {
    atomicInc(&rising, 6);
    atomicDec_system(&falling, 6);
    unsafeAtomicAdd(&real_total, 1);
    atomicSub_system(&real_total, 0.5f);
    atomicMin_system(&lowest, 9 - i);
    __threadfence();
    return 0;
  });
  EXPECT_IN_BLOCK(1, rising, 150 % 7);
  EXPECT_IN_BLOCK(1, falling, 7 - 150 % 7);
  EXPECT_IN_BLOCK(1, real_total, 75);
  EXPECT_IN_BLOCK(1, lowest, -140);
  EXPECT_IN_BLOCK(2, __ldg(table + i).z * 10 + __ldg(letters + i).y, i == 0 ? 32 : 75);
}

__global__ void reverse(int* values) {
  HIP_DYNAMIC_SHARED(int, cells)
  cells[threadIdx.x] = threadIdx.x;
  __syncthreads();
  values[threadIdx.x] = cells[blockDim.x - 1 - threadIdx.x];
}

static void shared_memory_is_sized_at_the_launch() {
  int values[40];
  int* buffer = nullptr;
  EXPECT_EQ(hipMalloc(&buffer, sizeof values), hipSuccess);
  reverse<<<1, 40, sizeof values>>>(buffer);
  EXPECT_EQ(hipMemcpy(values, buffer, sizeof values, hipMemcpyDeviceToHost), hipSuccess);
  EXPECT_EACH(i, 40, values[i], 39 - i);
  EXPECT_EQ(hipFree(buffer), hipSuccess);
}

static void clocks_advance() {
  auto advances = [] __device__(auto read) {
    const long long start = read();
    for (int tries = 0; tries < 1000000; ++tries) {
      if (read() > start) {
        return true;
      }
    }
    return false;
  };
  EXPECT_IN_BLOCK(1, advances([] { return clock64(); }), true);
  EXPECT_IN_BLOCK(1, advances([] { return wall_clock64(); }), true);
}

__device__ int* volatile kept;

static void the_standard_library() {
  EXPECT_SEEDED(std::min(A, B) - std::max({A, B, C}), min(A, B) - max(A, max(B, C)));
  auto allocate = [] __device__(int i) {
    kept = new int[2]{i, 7};
    const int second = kept[1];
    delete[] kept;
    return second;
  };
  EXPECT_IN_BLOCK(1, allocate(i), 7);
}

int main(int argc, char** argv) {
  CASE(integers);
  CASE(conversions_round_as_they_say);
  CASE(rounded_arithmetic_is_not_fused);
  CASE(vectors_have_operators);
  CASE(atomics_and_loads);
  CASE(shared_memory_is_sized_at_the_launch);
  CASE(clocks_advance);
  CASE(the_standard_library);
  return finish();
}
