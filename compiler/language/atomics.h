// Relaxed atomics on any integer or floating-point type, and fences.
//
// They are templates so that a source's own atomicAdd(double*, double), written for chips that
// lack one, is an overload and not a clash.
#pragma once

namespace gantry::language {

// Keeps an operand out of deduction, as in atomicAdd(&real, 1).
template <class T>
struct Operand {
  using Type = T;
};

}  // namespace gantry::language

#define __GANTRY_OPERAND typename gantry::language::Operand<T>::Type

#define __GANTRY_FETCH(name, operation, scope)                                         \
  template <class T>                                                                   \
  __GANTRY_INLINE T name(T* address, __GANTRY_OPERAND value) {                         \
    return __scoped_atomic_fetch_##operation(address, value, __ATOMIC_RELAXED, scope); \
  }

#define __GANTRY_UPDATE(name, suffix, next)                            \
  template <class T>                                                   \
  __GANTRY_INLINE T name##suffix(T* address, __GANTRY_OPERAND limit) { \
    for (T old = 0;;) {                                                \
      const T found = atomicCAS##suffix(address, old, next);           \
      if (found == old) {                                              \
        return old;                                                    \
      }                                                                \
      old = found;                                                     \
    }                                                                  \
  }

#define __GANTRY_ATOMICS(suffix, scope)                                                     \
  __GANTRY_FETCH(atomicAdd##suffix, add, scope)                                             \
  __GANTRY_FETCH(atomicSub##suffix, sub, scope)                                             \
  __GANTRY_FETCH(atomicMin##suffix, min, scope)                                             \
  __GANTRY_FETCH(atomicMax##suffix, max, scope)                                             \
  __GANTRY_FETCH(atomicAnd##suffix, and, scope)                                             \
  __GANTRY_FETCH(atomicOr##suffix, or, scope)                                               \
  __GANTRY_FETCH(atomicXor##suffix, xor, scope)                                             \
  template <class T>                                                                        \
  __GANTRY_INLINE T atomicExch##suffix(T* address, __GANTRY_OPERAND value) {                \
    T old;                                                                                  \
    __scoped_atomic_exchange(address, &value, &old, __ATOMIC_RELAXED, scope);               \
    return old;                                                                             \
  }                                                                                         \
  template <class T>                                                                        \
  __GANTRY_INLINE T atomicCAS##suffix(T* address, __GANTRY_OPERAND expected,                \
                                      __GANTRY_OPERAND desired) {                           \
    __scoped_atomic_compare_exchange(address, &expected, &desired, false, __ATOMIC_RELAXED, \
                                     __ATOMIC_RELAXED, scope);                              \
    return expected;                                                                        \
  }                                                                                         \
  __GANTRY_UPDATE(atomicInc, suffix, old >= limit ? 0 : old + 1)                            \
  __GANTRY_UPDATE(atomicDec, suffix, old == 0 || old > limit ? limit : old - 1)             \
  __GANTRY_INLINE void __threadfence##suffix() {                                            \
    __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, scope);                                  \
  }

__GANTRY_ATOMICS(, __MEMORY_SCOPE_DEVICE)
__GANTRY_ATOMICS(_block, __MEMORY_SCOPE_WRKGRP)
__GANTRY_ATOMICS(_system, __MEMORY_SCOPE_SYSTEM)
