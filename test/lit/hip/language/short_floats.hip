// Floats of 16 and 8 bits, against a model that searches each format's table of values.
//
// RUN: %hipcc %s -o %t && %run %t
#include <cuda_fp8.h>
#include <hip/hip_bf16.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>
#include <hip/hip_fp8.h>

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "on_device.h"

static_assert(std::is_trivial<half2>::value && alignof(half2) == 4 &&
              sizeof(__hip_fp8x4_e5m2) == 4);

enum Mode { kNearest, kToZero, kUp, kDown };

class Model {
 public:
  // The table ends with the first code that is no number, at the value that it would have had.
  Model(int fraction_bits, int bias, unsigned past_largest, unsigned sign) : sign_(sign) {
    for (unsigned code = 0; code <= past_largest; ++code) {
      const int exponent = code >> fraction_bits;
      const int digits = code % (1 << fraction_bits) + (exponent != 0 ? 1 << fraction_bits : 0);
      values_.push_back(ldexpl(digits, std::max(exponent, 1) - bias - fraction_bits));
    }
  }

  long double value(unsigned code) const {
    return (code & sign_) != 0 ? -values_[code ^ sign_] : values_[code];
  }

  unsigned code(long double number, Mode mode = kNearest) const {
    const long double size = fabsl(number);
    const bool is_negative = std::signbit(number);
    unsigned code =
        std::upper_bound(values_.begin(), values_.end() - 1, size) - values_.begin() - 1;
    const long double middle = (values_[code] + values_[code + 1]) / 2;
    if (mode == kNearest) {
      code += size > middle || (size == middle && code % 2 != 0);
    } else if (mode == (is_negative ? kDown : kUp)) {
      code += size > values_[code];
    }
    return is_negative ? code | sign_ : code;
  }

 private:
  unsigned sign_;
  std::vector<long double> values_;
};

static const Model kHalf(10, 15, 0x7c00, 0x8000);
static const Model kBrain(7, 127, 0x7f80, 0x8000);

// From below the smallest half to above the largest. Few digits make ties.
__host__ __device__ float some_float(int i) {
  const uint64_t bits = random_bits(i);
  const unsigned digits = ~0U << (bits >> 32) % 22;
  return as<float>(unsigned(bits & 0x807fffff & digits) | (99U + i % 47) << 23);
}

// A finite number of either format, near enough to the others that a long double holds their sums.
__host__ __device__ unsigned short some_code(int i) {
  return (random_bits(i) & 0x87ff) | 0x3800 + i % 3 * 0x400;
}

#define BITS(number) as<unsigned short>(number)
#define EXPECT_SEEDED(got, wanted) EXPECT_IN_BLOCK(256, got, wanted)

// The host's pass has code of its own for these.
#define EXPECT_ON_BOTH(got, wanted) \
  EXPECT_SEEDED(got, wanted);       \
  EXPECT_EACH(i, 20000, got, wanted)

#define JUST_PAST(i) (some_float(i) * (1 + 0x1p-40))

static void conversions() {
  EXPECT_ON_BOTH(BITS(__float2half(some_float(i))), kHalf.code(some_float(i)));
  EXPECT_ON_BOTH(BITS(__float2half_rz(some_float(i))), kHalf.code(some_float(i), kToZero));
  EXPECT_ON_BOTH(BITS(__float2half_ru(some_float(i))), kHalf.code(some_float(i), kUp));
  EXPECT_ON_BOTH(BITS(__float2bfloat16_rd(some_float(i))), kBrain.code(some_float(i), kDown));
  EXPECT_ON_BOTH(BITS(__floats2bfloat162_rn(0, some_float(i)).y), kBrain.code(some_float(i)));
  EXPECT_ON_BOTH(hip_bfloat16(some_float(i)).data, kBrain.code(some_float(i)));
  // Through a float, these would be rounded twice.
  EXPECT_ON_BOTH(BITS(half(JUST_PAST(i))), kHalf.code(JUST_PAST(i)));
  EXPECT_ON_BOTH(BITS(__ll2bfloat16_rn((i % 512L << 40) + 1)), kBrain.code((i % 512L << 40) + 1));
  EXPECT_ON_BOTH(as<int>(__half2float(as<half>(BITS(short(i * 121 % 0x7c00))))),
                 as<int>(float(kHalf.value(i * 121 % 0x7c00))));
  EXPECT_ON_BOTH(__half2int_rd(as<half>(some_code(i))), floorl(kHalf.value(some_code(i))));
  EXPECT_ON_BOTH(__hisnan(half(as<float>(0x7f800001 + int(i)))) && __hisinf(half(-70000 - i)) == -1,
                 true);
}

template <class Scalar, class Pair>
static void check_arithmetic(const Model& model) {
#define X(k) as<Scalar>(some_code(4 * i + k))
#define EXACT(k) model.value(some_code(4 * i + k))
  EXPECT_ON_BOTH(BITS(X(0) + X(1)), model.code(EXACT(0) + EXACT(1)));
  EXPECT_ON_BOTH(BITS(X(0) / X(1)), model.code(EXACT(0) / EXACT(1)));
  EXPECT_ON_BOTH(BITS((Pair(X(0), X(1)) * Pair(X(2), X(3))).y), model.code(EXACT(1) * EXACT(3)));
  EXPECT_ON_BOTH(BITS(__hsub2(Pair(X(0), X(1)), -Pair(X(2), X(3))).x),
                 model.code(EXACT(0) + EXACT(2)));
  EXPECT_ON_BOTH(BITS(__hfma(X(0), X(1), X(2))), model.code(EXACT(0) * EXACT(1) + EXACT(2)));
  EXPECT_ON_BOTH(BITS(__hfma2(Pair(X(3), X(0)), Pair(X(3), X(1)), Pair(X(3), X(2))).y),
                 model.code(EXACT(0) * EXACT(1) + EXACT(2)));
  EXPECT_ON_BOTH(BITS(__hmax2(Pair(X(0), X(1)), Pair(X(2), X(3))).y),
                 model.code(std::max(EXACT(1), EXACT(3))));
  EXPECT_ON_BOTH(BITS(__hmin(Scalar(NAN), X(0))), model.code(EXACT(0)));
  EXPECT_ON_BOTH(BITS(__hgt2(Pair(X(0), X(1)), Pair(X(2), X(3))).y),
                 model.code(EXACT(1) > EXACT(3)));
  EXPECT_ON_BOTH((X(0) < X(1)) + 2 * __hltu(X(0), Scalar(NAN)) + 4 * __hne(X(0), Scalar(NAN)),
                 (EXACT(0) < EXACT(1)) + 2);
}

static void arithmetic() {
  check_arithmetic<half, half2>(kHalf);
  check_arithmetic<__hip_bfloat16, __hip_bfloat162>(kBrain);
  // The product is a tie, which only the tiny addend breaks.
  EXPECT_ON_BOTH(
      float(__hfma(__hip_bfloat16(7), __hip_bfloat16(37), __hip_bfloat16(-1e-30f * (i + 1)))), 258);
}

__device__ __align__(4) half singles[2];
__device__ __hip_bfloat162 pair;

static void atomics_and_shuffles() {
  on_device<int>(2, 50, [] __device__(int i) {
    atomicAdd(singles + (i % 4 == 0), 0.5f);
    atomicAdd(&pair, make_bfloat162(1, -2));
    return 0;
  });
  EXPECT_IN_BLOCK(2, 2 * singles[i], i == 0 ? 75 : 25);
  EXPECT_IN_BLOCK(1, __low2float(pair) - __high2float(pair), 300);
  EXPECT_IN_BLOCK(64, __high2float(__shfl_xor(__floats2half2_rn(0, i), 1)), i ^ 1);
  auto through_volatile = [] __device__(int i) {
    __shared__ half cells[64];
    volatile half* cell = cells + i;
    *cell = half(i);
    half sum = *cell;
    sum += 1;
    return static_cast<int>(++sum);
  };
  EXPECT_IN_BLOCK(64, through_volatile(i), i + 2);
}

static unsigned saturated(unsigned code, unsigned largest) {
  return (code & 0x80) | std::min(code & 0x7f, largest);
}

static void eight_bits() {
  static const Model e4m3(3, 7, 0x7f, 0x80), e5m2(2, 15, 0x7c, 0x80), e4m3_fnuz(3, 8, 0x80, 0x100);
  auto fnuz = [](float x) {
    const unsigned code = std::min(e4m3_fnuz.code(std::abs(x)), 0x7fU);
    return x < 0 && code != 0 ? code | 0x80 : code;
  };
  EXPECT_ON_BOTH(__hip_fp8_e4m3(some_float(i)).__x, saturated(e4m3.code(some_float(i)), 0x7e));
  EXPECT_ON_BOTH(__nv_fp8x2_e5m2(make_float2(0, some_float(i))).__x >> 8,
                 saturated(e5m2.code(some_float(i)), 0x7b));
  EXPECT_ON_BOTH(__nv_cvt_float_to_fp8(some_float(i), __NV_NOSAT, __NV_E5M2),
                 e5m2.code(some_float(i)));
  EXPECT_ON_BOTH(__hip_fp8_e4m3_fnuz(some_float(i)).__x, fnuz(some_float(i)));
  EXPECT_ON_BOTH(512 * half(__hip_cvt_fp8_to_halfraw(i % 127 + 128, __HIP_E4M3)),
                 -512 * e4m3.value(i % 127));
  EXPECT_ON_BOTH(__hip_cvt_float_to_fp8(500 + i, __HIP_NOSAT, __HIP_E4M3_FNUZ), 0x80);
}

int main(int argc, char** argv) {
  CASE(conversions);
  CASE(arithmetic);
  CASE(atomics_and_shuffles);
  CASE(eight_bits);
  return finish();
}
