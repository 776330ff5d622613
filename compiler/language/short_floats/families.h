// The families of functions that types.h defines for each 16-bit float.
#pragma once

#include "../compatibility/hip/hip_vector_types.h"
#include "arithmetic.h"

#define __GANTRY_SHORT(Result, name, parameters, ...)                \
  __GANTRY_REPLACEABLE __GANTRY_HOST_DEVICE Result name parameters { \
    return __VA_ARGS__;                                              \
  }

#define __GANTRY_TWO_SCALARS (__GANTRY_SCALAR a, __GANTRY_SCALAR b)
#define __GANTRY_TWO_PAIRS (__GANTRY_PAIR a, __GANTRY_PAIR b)
#define __GANTRY_FROM_BITS(bits) __GANTRY_SCALAR(__GANTRY_RAW{static_cast<unsigned short>(bits)})
#define __GANTRY_TRUTH(condition) __GANTRY_FROM_BITS((condition) ? __GANTRY_FORMAT::kOne : 0)
#define __GANTRY_PAIR_BITS(pair) gantry::language::bit_cast<unsigned>(pair)
#define __GANTRY_FROM_PAIR_BITS(...) gantry::language::bit_cast<__GANTRY_PAIR>(__VA_ARGS__)

#define __GANTRY_NARROWING(prefix, From, mode)                                                     \
  __GANTRY_SHORT(__GANTRY_SCALAR, __GANTRY_NAMED(prefix, _##mode), (From a),                       \
                 __GANTRY_FROM_BITS(__GANTRY_FORMAT::encode(gantry::language::before_narrowing(a), \
                                                            gantry::language::Rounding::mode)))

#define __GANTRY_NARROWINGS(name, From)                                          \
  __GANTRY_SHORT(__GANTRY_SCALAR, __GANTRY_NAMED(__##name##2, _rn), (From a), a) \
  __GANTRY_NARROWING(__##name##2, From, rz)                                      \
  __GANTRY_NARROWING(__##name##2, From, ru)                                      \
  __GANTRY_NARROWING(__##name##2, From, rd)

#define __GANTRY_TO_INTEGER(name, Integer, mode)                          \
  __GANTRY_SHORT(                                                         \
      Integer, __GANTRY_NAMED(__, 2##name##_##mode), (__GANTRY_SCALAR a), \
      gantry::language::to_integer<Integer, float>(a, gantry::language::Rounding::mode))

#define __GANTRY_INTEGER_CONVERSIONS(name, Integer) \
  __GANTRY_NARROWINGS(name, Integer)                \
  __GANTRY_TO_INTEGER(name, Integer, rn)            \
  __GANTRY_TO_INTEGER(name, Integer, rz)            \
  __GANTRY_TO_INTEGER(name, Integer, ru)            \
  __GANTRY_TO_INTEGER(name, Integer, rd)

#define __GANTRY_SHORT_APPLY(name, name_for_pairs, Operation)                              \
  __GANTRY_SHORT(                                                                          \
      __GANTRY_SCALAR, name, __GANTRY_TWO_SCALARS,                                         \
      __GANTRY_FROM_BITS(__GANTRY_UNIT::apply<gantry::language::Operation>(a.__x, b.__x))) \
  __GANTRY_SHORT(                                                                          \
      __GANTRY_PAIR, name_for_pairs, __GANTRY_TWO_PAIRS,                                   \
      __GANTRY_FROM_PAIR_BITS(__GANTRY_UNIT::apply_to_pairs<gantry::language::Operation>(  \
          __GANTRY_PAIR_BITS(a), __GANTRY_PAIR_BITS(b))))

#define __GANTRY_SHORT_OPERATION(name, Operation)                        \
  __GANTRY_SHORT_APPLY(__h##name, __h##name##2, Operation)               \
  __GANTRY_SHORT(__GANTRY_SCALAR, __h##name##_sat, __GANTRY_TWO_SCALARS, \
                 gantry::language::saturate(__h##name(a, b)))            \
  __GANTRY_SHORT(__GANTRY_PAIR, __h##name##2_sat, __GANTRY_TWO_PAIRS,    \
                 {__h##name##_sat(a.x, b.x), __h##name##_sat(a.y, b.y)})

#define __GANTRY_SHORT_EXTREME(name, Operation)                                                 \
  __GANTRY_SHORT_APPLY(__h##name, __h##name##2, Operation)                                      \
  __GANTRY_SHORT(                                                                               \
      __GANTRY_SCALAR, __h##name##_nan, __GANTRY_TWO_SCALARS,                                   \
      __hisnan(a) || __hisnan(b) ? __GANTRY_FROM_BITS(__GANTRY_FORMAT::kNan) : __h##name(a, b)) \
  __GANTRY_SHORT(__GANTRY_PAIR, __h##name##2_nan, __GANTRY_TWO_PAIRS,                           \
                 {__h##name##_nan(a.x, b.x), __h##name##_nan(a.y, b.y)})

#define __GANTRY_SHORT_PREDICATE(name, name_for_pairs, condition)                            \
  __GANTRY_REPLACEABLE __GANTRY_HOST_DEVICE bool __h##name __GANTRY_TWO_SCALARS {            \
    const float p = a;                                                                       \
    const float q = b;                                                                       \
    return condition;                                                                        \
  }                                                                                          \
  __GANTRY_SHORT(__GANTRY_PAIR, __h##name_for_pairs, __GANTRY_TWO_PAIRS,                     \
                 {__GANTRY_TRUTH(__h##name(a.x, b.x)), __GANTRY_TRUTH(__h##name(a.y, b.y))}) \
  __GANTRY_SHORT(bool, __hb##name_for_pairs, __GANTRY_TWO_PAIRS,                             \
                 __h##name(a.x, b.x) && __h##name(a.y, b.y))

// An operator takes two operands of the very type. With another number, both become floats.
#define __GANTRY_SHORT_BINARY(Operand, Result, op, ...)                                           \
  template <                                                                                      \
      class Left, class Right,                                                                    \
      gantry::language::IfSame<Left, Operand, gantry::language::IfSame<Right, Operand, int>> = 0> \
  __GANTRY_HOST_DEVICE Result operator op(const Left& a, const Right& b) {                        \
    return __VA_ARGS__;                                                                           \
  }

// The names that end in `u` are also true if either side is NaN.
#define __GANTRY_SHORT_COMPARISON(name, op, ordered, unordered) \
  __GANTRY_SHORT_PREDICATE(name, name##2, ordered)              \
  __GANTRY_SHORT_PREDICATE(name##u, name##u2, unordered)        \
  __GANTRY_SHORT_BINARY(__GANTRY_SCALAR, bool, op, static_cast<float>(a) op static_cast<float>(b))

#define __GANTRY_SHORT_OPERATOR(op, assignment, function, function_for_pairs)                      \
  __GANTRY_SHORT_BINARY(__GANTRY_SCALAR, __GANTRY_SCALAR, op, function(a, b))                      \
  __GANTRY_SHORT_BINARY(__GANTRY_PAIR, __GANTRY_PAIR, op, function_for_pairs(a, b))                \
  __GANTRY_SHORT(__GANTRY_SCALAR&, operator assignment,                                            \
                 (__GANTRY_SCALAR & a, const __GANTRY_SCALAR& b), a = function(a, b))              \
  __GANTRY_SHORT(__GANTRY_PAIR&, operator assignment, (__GANTRY_PAIR & a, const __GANTRY_PAIR& b), \
                 a = function_for_pairs(a, b))

#define __GANTRY_SHORT_STEP(op, function)                                                          \
  __GANTRY_SHORT(__GANTRY_SCALAR&, operator op, (__GANTRY_SCALAR & a),                             \
                 a = function(a, __GANTRY_SCALAR(1)))                                              \
  __GANTRY_REPLACEABLE __GANTRY_HOST_DEVICE __GANTRY_SCALAR operator op(__GANTRY_SCALAR& a, int) { \
    const __GANTRY_SCALAR before = a;                                                              \
    op a;                                                                                          \
    return before;                                                                                 \
  }

#define __GANTRY_SHORT_MATHS(name, formula)                                         \
  __GANTRY_REPLACEABLE __GANTRY_INLINE __GANTRY_SCALAR h##name(__GANTRY_SCALAR a) { \
    const float x = a;                                                              \
    return formula;                                                                 \
  }                                                                                 \
  __GANTRY_INTRINSIC(__GANTRY_PAIR, h2##name, (__GANTRY_PAIR a), {h##name(a.x), h##name(a.y)})

#define __GANTRY_SHORT_ATOMIC(name)                                                               \
  __GANTRY_INTRINSIC(                                                                             \
      __GANTRY_SCALAR, name, (__GANTRY_SCALAR * address, __GANTRY_SCALAR value),                  \
      __GANTRY_FROM_BITS(gantry::language::Atomic<__GANTRY_UNIT>::add(&address->__x, value.__x))) \
  __GANTRY_INTRINSIC(__GANTRY_PAIR, name, (__GANTRY_PAIR * address, __GANTRY_PAIR value),         \
                     __GANTRY_FROM_PAIR_BITS(gantry::language::Atomic<__GANTRY_UNIT>::add_pair(   \
                         reinterpret_cast<unsigned*>(address), __GANTRY_PAIR_BITS(value))))

#ifdef __GANTRY_HAS_KERNELS
#include "atomics.h"
#endif
