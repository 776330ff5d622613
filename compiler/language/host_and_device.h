// What the headers that also serve an ordinary compiler need, in place of the prelude.
#pragma once

#if defined(__HIP__) || defined(__CUDA__)
#define __GANTRY_HAS_KERNELS 1
#define __GANTRY_HOST_DEVICE __attribute__((host, device, always_inline, nodebug)) inline
#elif defined(__cplusplus)
#define __GANTRY_HOST_DEVICE inline
#else
#define __GANTRY_HOST_DEVICE static __inline__
#endif

#ifdef __cplusplus

// Programs define for themselves whatever their first compiler lacked. Beside a template, such a
// definition is an overload that wins, and not a clash.
#define __GANTRY_REPLACEABLE template <int = 0>

namespace gantry {
namespace language {

template <bool kCondition, class Result>
struct Conditional {};

template <class Result>
struct Conditional<true, Result> {
  using Type = Result;
};

template <bool kCondition, class Result>
using If = typename Conditional<kCondition, Result>::Type;

// GCC cannot mangle a built-in trait, so a signature names one through a class.
template <class First, class Second>
struct Same {
  static constexpr bool kValue = __is_same(First, Second);
};

template <class First, class Second, class Result>
using IfSame = If<Same<First, Second>::kValue, Result>;

template <class To, class From>
__GANTRY_HOST_DEVICE To bit_cast(const From& from) {
  return __builtin_bit_cast(To, from);
}

}  // namespace language
}  // namespace gantry

#endif
