// CUDA's operations on the four bytes, or the two halves, of a word.
#pragma once

namespace gantry::language {

template <class Part, class Operation>
__GANTRY_INLINE unsigned for_each_part(unsigned a, unsigned b, Operation operation) {
  constexpr int kBits = 8 * sizeof(Part);
  unsigned result = 0;
#pragma unroll
  for (int shift = 0; shift < 32; shift += kBits) {
    const unsigned part = operation(static_cast<Part>(a >> shift), static_cast<Part>(b >> shift));
    result |= (part & ((1U << kBits) - 1)) << shift;
  }
  return result;
}

template <class Byte, class Word>
__GANTRY_INLINE Word dot_product(Word a, Word b, unsigned sum) {
#if defined(__GANTRY_NVPTX__) && __CUDA_ARCH__ >= 610
  if (__is_signed(Byte)) {
    asm("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  } else {
    asm("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  }
#else
#pragma unroll
  for (int shift = 0; shift < 32; shift += 8) {
    sum += static_cast<Byte>(a >> shift) * static_cast<Byte>(b >> shift);
  }
#endif
  return sum;
}

}  // namespace gantry::language

#define __GANTRY_PACKED(name, Part, ...)                                \
  template <class Operand = Part>                                       \
  __GANTRY_INLINE unsigned name(unsigned left, unsigned right) {        \
    return gantry::language::for_each_part<Operand>(                    \
        left, right, [](Operand a, Operand b) { return __VA_ARGS__; }); \
  }

#define __GANTRY_PACKED_BY_SIGN(sign, count, Part)                                   \
  __GANTRY_PACKED(__vmax##sign##count, Part, a < b ? b : a)                          \
  __GANTRY_PACKED(__vmin##sign##count, Part, a < b ? a : b)                          \
  __GANTRY_PACKED(__vabsdiff##sign##count, Part, a < b ? b - a : a - b)              \
  __GANTRY_PACKED(__vadd##sign##s##count, Part, __builtin_elementwise_add_sat(a, b)) \
  __GANTRY_PACKED(__vsub##sign##s##count, Part, __builtin_elementwise_sub_sat(a, b)) \
  __GANTRY_PACKED(__vcmpgt##sign##count, Part, -(a > b))                             \
  __GANTRY_PACKED(__vcmpge##sign##count, Part, -(a >= b))                            \
  __GANTRY_PACKED(__vcmplt##sign##count, Part, -(a < b))                             \
  __GANTRY_PACKED(__vcmple##sign##count, Part, -(a <= b))

#define __GANTRY_PACKED_BY_SIZE(count, Part)        \
  __GANTRY_PACKED_BY_SIGN(s, count, signed Part)    \
  __GANTRY_PACKED_BY_SIGN(u, count, unsigned Part)  \
  __GANTRY_PACKED(__vadd##count, Part, a + b)       \
  __GANTRY_PACKED(__vsub##count, Part, a - b)       \
  __GANTRY_PACKED(__vcmpeq##count, Part, -(a == b)) \
  __GANTRY_PACKED(__vcmpne##count, Part, -(a != b))

__GANTRY_PACKED_BY_SIZE(4, char)
__GANTRY_PACKED_BY_SIZE(2, short)

__GANTRY_INTRINSIC(int, __dp4a, (int a, int b, int sum),
                   gantry::language::dot_product<signed char>(a, b, sum))
__GANTRY_INTRINSIC(unsigned, __dp4a, (unsigned a, unsigned b, unsigned sum),
                   gantry::language::dot_product<unsigned char>(a, b, sum))
