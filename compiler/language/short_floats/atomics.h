// Atomic sums of 16-bit floats.
#pragma once

#include "arithmetic.h"

namespace gantry::language {

template <class Update>
__GANTRY_INLINE PairBits update_word(PairBits* word, Update update) {
  PairBits old = __scoped_atomic_load_n(word, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  while (!__scoped_atomic_compare_exchange_n(word, &old, update(old), false, __ATOMIC_RELAXED,
                                             __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)) {
  }
  return old;
}

template <class Unit>
struct Atomic {
  // Not every GPU can swap 16 bits, so this swaps the word around them.
  static __GANTRY_INLINE ShortBits add(ShortBits* address, ShortBits value) {
    const unsigned is_high = reinterpret_cast<size_t>(address) / sizeof(ShortBits) % 2;
    const unsigned shift = 16 * is_high;
    return update_word(reinterpret_cast<PairBits*>(address - is_high),
                       [=](PairBits old) {
                         const PairBits sum = Unit::template apply<Add>(old >> shift, value);
                         return (old & ~(0xffffU << shift)) | sum << shift;
                       }) >>
           shift;
  }

  static __GANTRY_INLINE PairBits add_pair(PairBits* address, PairBits value) {
    return update_word(
        address, [=](PairBits old) { return Unit::template apply_to_pairs<Add>(old, value); });
  }
};

#ifdef __GANTRY_NVPTX__
#define __GANTRY_NATIVE_ATOMIC(Floating, type)                                    \
  template <>                                                                     \
  struct Atomic<Native<Floating>> {                                               \
    static __GANTRY_INLINE ShortBits add(ShortBits* address, ShortBits value) {   \
      asm volatile("atom.add.noftz." type " %0, [%1], %0;"                        \
                   : "+h"(value)                                                  \
                   : "l"(address)                                                 \
                   : "memory");                                                   \
      return value;                                                               \
    }                                                                             \
    static __GANTRY_INLINE PairBits add_pair(PairBits* address, PairBits value) { \
      asm volatile("atom.add.noftz." type "x2 %0, [%1], %0;"                      \
                   : "+r"(value)                                                  \
                   : "l"(address)                                                 \
                   : "memory");                                                   \
      return value;                                                               \
    }                                                                             \
  };

#if __CUDA_ARCH__ >= 700
__GANTRY_NATIVE_ATOMIC(_Float16, "f16")
#endif
#if __CUDA_ARCH__ >= 900
__GANTRY_NATIVE_ATOMIC(__bf16, "bf16")
#endif
#endif

}  // namespace gantry::language
