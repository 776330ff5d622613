// Relaxed atomics on any integer or floating-point type, and fences.
//
// They are templates so that a source's own atomicAdd(double*, double), written for chips that
// lack one, is an overload and not a clash.
#pragma once

// Keeps an operand out of deduction, as in atomicAdd(&real, 1).
#define __GANTRY_OPERAND gantry::language::If<true, __remove_cv(T)>

#define __GANTRY_FETCH(name, operation, scope)                                         \
  template <class T>                                                                   \
  __GANTRY_INLINE T name(T* address, __GANTRY_OPERAND value) {                         \
    return __scoped_atomic_fetch_##operation(address, value, __ATOMIC_RELAXED, scope); \
  }

#define __GANTRY_ATOMICS(suffix, scope)                                                     \
  __GANTRY_FETCH(atomicAdd##suffix, add, scope)                                             \
  __GANTRY_FETCH(atomicSub##suffix, sub, scope)                                             \
  __GANTRY_FETCH(atomicMin##suffix, min, scope)                                             \
  __GANTRY_FETCH(atomicMax##suffix, max, scope)                                             \
  __GANTRY_FETCH(atomicAnd##suffix, and, scope)                                             \
  __GANTRY_FETCH(atomicOr##suffix, or, scope)                                               \
  __GANTRY_FETCH(atomicInc##suffix, uinc, scope)                                            \
  __GANTRY_FETCH(atomicDec##suffix, udec, scope)                                            \
  __GANTRY_FETCH(atomicXor##suffix, xor, scope)                                             \
  template <class T>                                                                        \
  __GANTRY_INLINE T atomicExch##suffix(T* address, __GANTRY_OPERAND value) {                \
    __GANTRY_OPERAND old;                                                                   \
    __scoped_atomic_exchange(address, &value, &old, __ATOMIC_RELAXED, scope);               \
    return old;                                                                             \
  }                                                                                         \
  template <class T>                                                                        \
  __GANTRY_INLINE T atomicCAS##suffix(T* address, __GANTRY_OPERAND expected,                \
                                      __GANTRY_OPERAND desired) {                           \
    __scoped_atomic_compare_exchange(address, &expected, &desired, false, __ATOMIC_RELAXED, \
                                     __ATOMIC_RELAXED, scope);                              \
    return expected;                                                                        \
  }

__GANTRY_ATOMICS(, __MEMORY_SCOPE_DEVICE)
__GANTRY_ATOMICS(_block, __MEMORY_SCOPE_WRKGRP)
__GANTRY_ATOMICS(_system, __MEMORY_SCOPE_SYSTEM)

#ifdef __GANTRY_NVPTX__
#include "targets/nvptx_scopes.h"
#else
#define __GANTRY_FENCE(name, scope) \
  __GANTRY_INTRINSIC(void, name, (), __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, scope))

__GANTRY_FENCE(__threadfence, __MEMORY_SCOPE_DEVICE)
__GANTRY_FENCE(__threadfence_block, __MEMORY_SCOPE_WRKGRP)
__GANTRY_FENCE(__threadfence_system, __MEMORY_SCOPE_SYSTEM)
#endif

// AMD's own instruction, which is lost on the host's memory.
template <class T>
__GANTRY_INLINE T unsafeAtomicAdd(T* address, __GANTRY_OPERAND value) {
  [[clang::atomic(no_remote_memory, no_fine_grained_memory, ignore_denormal_mode)]] {
    return __scoped_atomic_fetch_add(address, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  }
}

__GANTRY_FETCH(safeAtomicAdd, add, __MEMORY_SCOPE_DEVICE)
__GANTRY_FETCH(safeAtomicMin, min, __MEMORY_SCOPE_DEVICE)
__GANTRY_FETCH(safeAtomicMax, max, __MEMORY_SCOPE_DEVICE)
__GANTRY_FETCH(unsafeAtomicMin, min, __MEMORY_SCOPE_DEVICE)
__GANTRY_FETCH(unsafeAtomicMax, max, __MEMORY_SCOPE_DEVICE)
__GANTRY_INTRINSIC(void, atomicAddNoRet, (float* address, float value),
                   static_cast<void>(atomicAdd(address, value)))
