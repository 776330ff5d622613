// What clang reads before every source that is compiled at run time. It comes before the user's
// macros, which therefore cannot disturb it.
#pragma once
#pragma clang system_header

#define __GANTRY_RTC__ 1
// Headers that are shared with host code ask this before they say __device__.
#define __CUDACC__ 1
#define __CUDACC_RTC__ 1

#include "language.h"
#include "standard_names.h"

// What a name expression stands for: a kernel or a variable, with or without its `&`.
template <class T>
__host__ __device__ constexpr T* __gantry_named(T& kernel_or_variable) {
  return __builtin_addressof(kernel_or_variable);
}

template <class T>
__host__ __device__ constexpr T* __gantry_named(T*&& address) {
  return address;
}
