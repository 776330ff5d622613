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

// For a word that the host reads or writes while the kernel runs. They are relaxed, and use no
// atomic operation, which some GPUs lack for the host's memory.
template <class T>
T load_from_host(T* address) {
  if (loads_and_stores_are_atomic()) {
    return atomic_load<Scope::kSystem>(address);
  }
  // This empties the caches that could still hold an old value.
  fence(Scope::kSystem);
  return *static_cast<volatile T*>(address);
}

template <class T>
void store_to_host(T* address, T value) {
  if (loads_and_stores_are_atomic()) {
    atomic_store<Scope::kSystem>(address, value);
  } else {
    *static_cast<volatile T*>(address) = value;
  }
}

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
