// What gantry-hipcc has clang read before a source, in each device's pass and in the host's.
#pragma once
#pragma clang system_header

// The command line's macros come before this file, and -DT=float is a common one.
#pragma push_macro("T")
#undef T

#include "language.h"

// A source that is compiled at run time may use names such as y1, which here <math.h> takes anyway.
#include "bessel.h"

#pragma pop_macro("T")

// Clang's wrapper of this gives kernels `new` and `delete`, and needs the language first.
#include <new>

// __noinline__ is one of clang's keywords. A macro would break __attribute__((__noinline__)).
#define __managed__ __attribute__((managed))

__GANTRY_REPLACEABLE __host__ inline double rsqrt(double x) {
  return 1 / __builtin_sqrt(x);
}

__GANTRY_REPLACEABLE __host__ inline float rsqrtf(float x) {
  return 1 / __builtin_sqrtf(x);
}
