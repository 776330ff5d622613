// The hardware's arithmetic, where it differs from C++'s or C++ leaves it undefined.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "simulators/hsa/isa/opcode.h"

namespace gantry::sim::hsa {

template <class T>
constexpr unsigned kBitsIn = sizeof(T) * 8;

template <class T>
using BitsOf =
    std::conditional_t<sizeof(T) == 8, u64, std::conditional_t<sizeof(T) == 4, u32, u16>>;

template <class T>
BitsOf<T> to_bits(T value) {
  return std::bit_cast<BitsOf<T>>(value);
}

// Takes as many low bits as a T has.
template <class T>
T from_bits(u64 bits) {
  return std::bit_cast<T>(static_cast<BitsOf<T>>(bits));
}

inline u32 pack_halves(u16 low, u16 high) {
  return low | u32{high} << 16;
}

// A brain float is the high half of a float.
inline float from_brain_float(u16 bits) {
  return from_bits<float>(u32{bits} << 16);
}

inline u16 to_brain_float(float value) {
  u32 bits = to_bits(value);
  return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

template <class T>
T shift_left(T value, u32 amount) {
  return static_cast<T>(value << (amount % kBitsIn<T>));
}

template <class T>
T shift_right(T value, u32 amount) {
  return static_cast<T>(value >> (amount % kBitsIn<T>));
}

// Sign-extends the field if T is signed.
template <class T>
T extract_bits(T value, u32 offset, u32 width) {
  if (width == 0) {
    return 0;
  }
  if (offset + width >= kBitsIn<T>) {
    return value >> offset;
  }
  return static_cast<T>(to_bits(value) << (kBitsIn<T> - offset - width)) >> (kBitsIn<T> - width);
}

template <class T>
T bit_mask(u32 width, u32 offset) {
  return shift_left<T>(shift_left<T>(1, width) - 1, offset);
}

template <class T>
T reverse_bits(T value) {
  T reversed = 0;
  for (unsigned bit = 0; bit < kBitsIn<T>; ++bit) {
    reversed = reversed << 1 | (value >> bit & 1);
  }
  return reversed;
}

// These three give -1 when there is no such bit.
template <class T>
i32 first_one_from_bottom(T value) {
  return value == 0 ? -1 : std::countr_zero(value);
}

template <class T>
i32 first_one_from_top(T value) {
  return value == 0 ? -1 : std::countl_zero(value);
}

template <class T>
i32 first_unlike_sign(T value) {
  return first_one_from_top(to_bits<T>(value < 0 ? ~value : value));
}

template <class T>
T saturate(i64 value) {
  return std::clamp<i64>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
}

// Rounds towards zero, saturates, and turns a NaN into 0.
template <class Integer>
Integer to_integer(double value) {
  constexpr double kLeast = std::numeric_limits<Integer>::min();
  constexpr double kMost = std::numeric_limits<Integer>::max();
  return std::isnan(value) ? 0 : static_cast<Integer>(std::clamp(value, kLeast, kMost));
}

template <class T>
constexpr bool kIsReal = !std::is_integral_v<T>;

template <class T>
bool is_nan(T value) {
  return value != value;  // NOLINT(misc-redundant-expression): std::isnan does not take a Half.
}

// For reals, a number beats a NaN, and -0 is less than +0.
template <class T>
T minimum(T a, T b) {
  if (kIsReal<T> && a == b) {
    return from_bits<T>(to_bits(a) | to_bits(b));
  }
  return a < b || is_nan(b) ? a : b;
}

template <class T>
T maximum(T a, T b) {
  if (kIsReal<T> && a == b) {
    return from_bits<T>(to_bits(a) & to_bits(b));
  }
  return a > b || is_nan(b) ? a : b;
}

template <class T>
T median(T a, T b, T c) {
  if (is_nan(a) || is_nan(b) || is_nan(c)) {
    return minimum(minimum(a, b), c);
  }
  return maximum(minimum(a, b), minimum(maximum(a, b), c));
}

inline Flagged<u32> add_with_carry(u32 a, u32 b, bool carry) {
  u32 partial = a + b;
  u32 sum = partial + u32{carry};
  return {sum, (u32{partial < a} | u32{sum < partial}) != 0};
}

inline Flagged<u32> subtract_with_borrow(u32 a, u32 b, bool borrow) {
  u32 partial = a - b;
  return {partial - u32{borrow}, (u32{a < b} | u32{partial < u32{borrow}}) != 0};
}

// The hardware numbers its comparisons by the set of these for which they hold.
enum Relation : u32 { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

template <class T>
bool is_related(T a, T b, u32 relations) {
  u32 found = (a < b ? kLess : 0U) | (a == b ? kEqual : 0U) | (a > b ? kGreater : 0U);
  return ((found != 0 ? found : kUnordered) & relations) != 0;
}

}  // namespace gantry::sim::hsa
