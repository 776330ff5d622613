// Arithmetic on the bits of 16-bit floats, alone and in pairs: by the processor, where it has the
// type, or else through float, whose result can be rounded a second time with no harm.
#pragma once

#include "format.h"

namespace gantry {
namespace language {

using ShortBits = unsigned short;
using PairBits = unsigned;

__GANTRY_HOST_DEVICE PairBits join(ShortBits low, ShortBits high) {
  return low | static_cast<PairBits>(high) << 16;
}

struct Add {
  template <class Floating>
  static __GANTRY_HOST_DEVICE Floating of(Floating a, Floating b) {
    return a + b;
  }
};

struct Subtract {
  template <class Floating>
  static __GANTRY_HOST_DEVICE Floating of(Floating a, Floating b) {
    return a - b;
  }
};

struct Multiply {
  template <class Floating>
  static __GANTRY_HOST_DEVICE Floating of(Floating a, Floating b) {
    return a * b;
  }
};

// NaN loses to a number, and negative zero is below positive zero.
#define __GANTRY_EXTREME(Name, builtin, op)                                 \
  struct Name {                                                             \
    static __GANTRY_HOST_DEVICE float of(float a, float b) {                \
      const bool wins_tie = a == b && bit_cast<int>(a) op bit_cast<int>(b); \
      return a op b || wins_tie || b != b ? a : b;                          \
    }                                                                       \
    template <class Floating>                                               \
    static __GANTRY_HOST_DEVICE Floating of(Floating a, Floating b) {       \
      return builtin(a, b);                                                 \
    }                                                                       \
  };

__GANTRY_EXTREME(Maximum, __builtin_elementwise_maximumnum, >)
__GANTRY_EXTREME(Minimum, __builtin_elementwise_minimumnum, <)

// Into [0, 1], with zero for NaN.
__GANTRY_HOST_DEVICE float saturate(float a) {
  return a > 1 ? 1 : (a > 0 ? a : 0);
}

template <class Format>
struct Emulated {
  static __GANTRY_HOST_DEVICE float widen(ShortBits a) { return Format::decode(a); }
  static __GANTRY_HOST_DEVICE ShortBits narrow(float a) { return Format::encode(a); }
  static __GANTRY_HOST_DEVICE PairBits narrow(float low, float high) {
    return join(narrow(low), narrow(high));
  }

  template <class Operation>
  static __GANTRY_HOST_DEVICE ShortBits apply(ShortBits a, ShortBits b) {
    return narrow(Operation::of(widen(a), widen(b)));
  }

  template <class Operation>
  static __GANTRY_HOST_DEVICE PairBits apply_to_pairs(PairBits a, PairBits b) {
    return join(apply<Operation>(a, b), apply<Operation>(a >> 16, b >> 16));
  }

  static __GANTRY_HOST_DEVICE ShortBits fma(ShortBits a, ShortBits b, ShortBits c) {
    return narrow(fma_to_odd(widen(a), widen(b), widen(c)));
  }

  static __GANTRY_HOST_DEVICE PairBits fma_of_pairs(PairBits a, PairBits b, PairBits c) {
    return join(fma(a, b, c), fma(a >> 16, b >> 16, c >> 16));
  }
};

#if defined(__GANTRY_NVPTX__) || defined(__GANTRY_AMDGPU__)
template <class Floating>
struct Native {
  typedef Floating Pair __attribute__((ext_vector_type(2)));
  typedef float Floats __attribute__((ext_vector_type(2)));

  static __GANTRY_HOST_DEVICE float widen(ShortBits a) { return bit_cast<Floating>(a); }
  static __GANTRY_HOST_DEVICE ShortBits narrow(float a) {
    return bit_cast<ShortBits>(static_cast<Floating>(a));
  }
  static __GANTRY_HOST_DEVICE PairBits narrow(float low, float high) {
    return bit_cast<PairBits>(__builtin_convertvector(Floats{low, high}, Pair));
  }

  template <class Operation>
  static __GANTRY_HOST_DEVICE ShortBits apply(ShortBits a, ShortBits b) {
    return bit_cast<ShortBits>(Operation::of(bit_cast<Floating>(a), bit_cast<Floating>(b)));
  }

  template <class Operation>
  static __GANTRY_HOST_DEVICE PairBits apply_to_pairs(PairBits a, PairBits b) {
    return bit_cast<PairBits>(Operation::of(bit_cast<Pair>(a), bit_cast<Pair>(b)));
  }

  static __GANTRY_HOST_DEVICE ShortBits fma(ShortBits a, ShortBits b, ShortBits c) {
    return bit_cast<ShortBits>(__builtin_elementwise_fma(
        bit_cast<Floating>(a), bit_cast<Floating>(b), bit_cast<Floating>(c)));
  }

  static __GANTRY_HOST_DEVICE PairBits fma_of_pairs(PairBits a, PairBits b, PairBits c) {
    return bit_cast<PairBits>(
        __builtin_elementwise_fma(bit_cast<Pair>(a), bit_cast<Pair>(b), bit_cast<Pair>(c)));
  }
};

using Binary16Arithmetic = Native<_Float16>;
#else
using Binary16Arithmetic = Emulated<Binary16>;
#endif

// Before sm_80, LLVM would round a fused product twice.
#if defined(__GANTRY_NVPTX__) && __CUDA_ARCH__ >= 800
using Brain16Arithmetic = Native<__bf16>;
#else
using Brain16Arithmetic = Emulated<Brain16>;
#endif

}  // namespace language
}  // namespace gantry
