// C expressions that are compiled twice, for the host and for a GPU. The host's processor is then
// an oracle for whichever instructions the compiler chose for the GPU.
#pragma once

#include <stdint.h>

enum { kInputCount = 3, kResultCount = 192 };

#ifdef __cplusplus
extern "C" void evaluate_on_host(const uint64_t* inputs, uint64_t* results);
#else

typedef float float2 __attribute__((ext_vector_type(2)));
typedef _Float16 half2 __attribute__((ext_vector_type(2)));
typedef uint16_t ushort2 __attribute__((ext_vector_type(2)));
typedef int16_t short2 __attribute__((ext_vector_type(2)));
typedef uint8_t uchar4 __attribute__((ext_vector_type(4)));
typedef uint32_t uint16 __attribute__((ext_vector_type(16)));

// NOLINTBEGIN(bugprone-macro-parentheses): some arguments are types.
#define AS(Type, bits) \
  (((union {           \
     uint64_t all;     \
     Type part;        \
   }){.all = (bits)})  \
       .part)
#define PUT(value) (*out++ = (uint64_t)(value))
#define PUT_BITS(Type, value) __builtin_memcpy(out++, (Type[]){value}, sizeof(Type))
// Which NaN comes out differs between processors.
#define PUT_REAL(Type, value)                 \
  do {                                        \
    Type real = (value);                      \
    PUT_BITS(Type, real == real ? real : 77); \
  } while (0)

#define INTEGERS(Signed, Unsigned)                                                              \
  static __attribute__((noinline)) uint64_t* with_##Signed(const uint64_t* in, uint64_t* out) { \
    Unsigned a = in[0], b = in[1], c = in[2];                                                   \
    Signed x = a, y = b;                                                                        \
    unsigned shift = c % (sizeof(a) * 8);                                                       \
    PUT((Unsigned)(a + b + c));                                                                 \
    PUT((Unsigned)(a - b));                                                                     \
    PUT((Unsigned)((uint64_t)a * b + c));                                                       \
    PUT(b != 0 ? a / b : 0);                                                                    \
    PUT(b != 0 ? a % b : 0);                                                                    \
    PUT(y != 0 && y != -1 ? x / y : 0);                                                         \
    PUT(y != 0 && y != -1 ? x % y : 0);                                                         \
    PUT(a / 7 + a % 10);                                                                        \
    PUT(x / 7);                                                                                 \
    PUT((Unsigned)((uint64_t)a << shift));                                                      \
    PUT(a >> shift);                                                                            \
    PUT(x >> shift);                                                                            \
    PUT((Unsigned)((a & b) | (~a & c)));                                                        \
    PUT((Unsigned) ~(a ^ b));                                                                   \
    PUT(a >> 3 & 15);                                                                           \
    PUT(a < b ? a : b);                                                                         \
    PUT(x > y ? x : y);                                                                         \
    PUT(x < -5 ? -5 : (x > 100 ? 100 : x));                                                     \
    PUT((a < b) + 2 * (x <= y) + 4 * (a == c) + 8 * (x > -3));                                  \
    PUT(__builtin_popcountll(a));                                                               \
    PUT(a != 0 ? __builtin_clzll(a) + 100 * __builtin_ctzll(a) : 0);                            \
    PUT(__builtin_add_overflow(x, y, &(Signed){0}) +                                            \
        2 * __builtin_mul_overflow(a, b, &(Unsigned){0}));                                      \
    PUT_REAL(float, (float)x);                                                                  \
    PUT_REAL(float, (float)a);                                                                  \
    PUT_REAL(double, (double)x);                                                                \
    PUT_REAL(double, (double)a);                                                                \
    return out;                                                                                 \
  }
INTEGERS(int8_t, uint8_t)
INTEGERS(int16_t, uint16_t)
INTEGERS(int32_t, uint32_t)
INTEGERS(int64_t, uint64_t)

#define REALS(Type, suffix)                                                                       \
  static __attribute__((noinline)) uint64_t* with_##Type(const uint64_t* in, uint64_t* out) {     \
    Type a = AS(Type, in[0]), b = AS(Type, in[1]), c = AS(Type, in[2]);                           \
    PUT_REAL(Type, a + b);                                                                        \
    PUT_REAL(Type, -a - __builtin_fabs##suffix(b));                                               \
    PUT_REAL(Type, a * b);                                                                        \
    PUT_REAL(Type, a * (Type)1234.5 + (Type)0.5);                                                 \
    PUT_REAL(Type, a / b);                                                                        \
    PUT_REAL(Type, __builtin_fma##suffix(a, -b, c));                                              \
    PUT_REAL(Type, __builtin_sqrt##suffix(a));                                                    \
    PUT_REAL(Type, __builtin_floor##suffix(a));                                                   \
    PUT_REAL(Type, __builtin_ceil##suffix(a));                                                    \
    PUT_REAL(Type, __builtin_trunc##suffix(a));                                                   \
    PUT_REAL(Type, __builtin_rint##suffix(a));                                                    \
    PUT_REAL(Type, __builtin_round##suffix(a));                                                   \
    PUT_REAL(Type, __builtin_copysign##suffix(a, b));                                             \
    PUT_REAL(Type, __builtin_ldexp##suffix(a, (int8_t)in[1]));                                    \
    PUT_REAL(Type, __builtin_fmin##suffix(a + 1, b + 1));                                         \
    PUT_REAL(Type, __builtin_fmax##suffix(a + 1, b + 1));                                         \
    PUT((a < b) + 2 * (a >= b) + 4 * !(a > c) + 8 * (a != b) + 16 * __builtin_isunordered(a, c)); \
    PUT(__builtin_fpclassify(0, 1, 2, 3, 4, a));                                                  \
    PUT(__builtin_fabs##suffix(a) < 2e9 ? (int32_t)a : 0);                                        \
    PUT(__builtin_fabs##suffix(a) < 9e18 ? (int64_t)a : 0);                                       \
    PUT(a >= 0 && a < 4e9 ? (uint32_t)a : 0);                                                     \
    PUT(a >= 0 && a < 1.8e19 ? (uint64_t)a : 0);                                                  \
    PUT_REAL(float, (float)a);                                                                    \
    PUT_REAL(double, (double)a);                                                                  \
    return out;                                                                                   \
  }
REALS(float, f)
REALS(double, )
// NOLINTEND(bugprone-macro-parentheses)

static __attribute__((noinline)) uint64_t* with_halves(const uint64_t* in, uint64_t* out) {
  _Float16 a = AS(_Float16, in[0]), b = AS(_Float16, in[1] >> 16);
  PUT_REAL(_Float16, a + b);
  PUT_REAL(_Float16, a* b);
  PUT_REAL(_Float16, a / b);
  PUT_REAL(_Float16, (_Float16)AS(float, in[2]));
  PUT_REAL(_Float16, (_Float16)(int16_t)in[2]);
  PUT_REAL(float, __builtin_fmaf(a, b, AS(float, in[2])));
  PUT(a < b);
  half2 pair = AS(half2, in[0]) * AS(half2, in[1]).yx;
  PUT_REAL(_Float16, pair.x);
  PUT_REAL(_Float16, pair.y);
  return out;
}

static __attribute__((noinline)) uint64_t* with_vectors(const uint64_t* in, uint64_t* out) {
  float2 pair = AS(float2, in[0]) * AS(float2, in[1]).yx - AS(float2, in[2]).xx + 1;
  PUT_REAL(float, pair.x);
  PUT_REAL(float, pair.y);
  PUT_BITS(ushort2, AS(ushort2, in[0]) * AS(ushort2, in[1]) + AS(ushort2, in[2]).yx - 1);
  PUT_BITS(short2, AS(short2, in[0]) >> (AS(short2, in[1]) & 15));
  PUT_BITS(short2, __builtin_elementwise_max(AS(short2, in[0]), AS(short2, in[1])));
  PUT_BITS(short2, __builtin_elementwise_add_sat(AS(short2, in[0]), AS(short2, in[1])));
  PUT_BITS(uchar4, AS(uchar4, in[0]) + AS(uchar4, in[1]).wzyx);
  PUT(__builtin_elementwise_sub_sat((uint32_t)in[0], (uint32_t)in[1]));
  PUT(__builtin_bswap64(in[0]));
  PUT(__builtin_bitreverse64(in[0]));
  PUT(__builtin_rotateleft32(in[0], in[1]));
  PUT((unsigned __int128)in[0] * in[1] >> 64);
  PUT((int64_t)(int32_t)in[0] * (int32_t)in[1] + in[2] % 1000);
  return out;
}

// Registers and private memory, indexed by values that differ from lane to lane.
static __attribute__((noinline)) uint64_t* with_arrays(const uint64_t* in, uint64_t* out) {
  uint16 registers =
      (uint16){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} * (uint32_t)in[0];
  registers[in[1] % 16] = 5;
  PUT(registers[in[2] % 16]);
  uint8_t bytes[200];
  for (unsigned index = 0; index < sizeof(bytes); ++index) {
    bytes[index] = in[0] >> index % 57;
  }
  __builtin_memcpy(&bytes[in[1] % 190], &in[2], 8);
  __builtin_memcpy(out++, &bytes[(in[1] + 3) % 190], 8);
  PUT((int8_t)bytes[in[2] % 200]);
  return out;
}

// `results` starts as zeros.
static void evaluate_expressions(const uint64_t* inputs, uint64_t* results) {
  results = with_int8_t(inputs, results);
  results = with_int16_t(inputs, results);
  results = with_int32_t(inputs, results);
  results = with_int64_t(inputs, results);
  results = with_float(inputs, results);
  results = with_double(inputs, results);
  results = with_halves(inputs, results);
  results = with_vectors(inputs, results);
  with_arrays(inputs, results);
}

#endif
