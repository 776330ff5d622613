// What both the C library and OpenMP need, on every architecture. Any thread may call anything
// here.
#pragma once

#include "device/arch/primitives.h"

// The compiler's record of a source location.
struct Ident;

namespace gantry::device {

// Unlike `thread_in_block` and `block_in_grid`, these count along all three axes.
uint32_t flat_thread_in_block();
uint32_t flat_block_in_grid();

inline Counters& device_counters() {
  return *__gantry_device_environment.counters;
}

template <class T>
constexpr T min(T a, T b) {
  return a < b ? a : b;
}

template <class T>
constexpr T max(T a, T b) {
  return a < b ? b : a;
}

template <class T>
constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

}  // namespace gantry::device
