// Clang 22 drops scopes for NVIDIA. Every fence would cover the whole system, which is slow, and
// every update but a compare-and-swap only the device, which is wrong.
#pragma once

__GANTRY_INTRINSIC(void, __threadfence, (), __nvvm_membar_gl())
__GANTRY_INTRINSIC(void, __threadfence_block, (), __nvvm_membar_cta())
__GANTRY_INTRINSIC(void, __threadfence_system, (), __nvvm_membar_sys())

#define __GANTRY_SYSTEM_ATOMIC(name, T, operation, constraint, operand)       \
  __GANTRY_REPLACEABLE __GANTRY_INLINE T name##_system(T* address, T value) { \
    T old;                                                                    \
    asm volatile("atom.sys." operation " %0, [%1], %2;"                       \
                 : "=" constraint(old)                                        \
                 : "l"(address), constraint(operand)                          \
                 : "memory");                                                 \
    return old;                                                               \
  }

#define __GANTRY_SYSTEM_NUMBER(T, sum_type, bits, constraint)                    \
  __GANTRY_SYSTEM_ATOMIC(atomicAdd, T, "add." sum_type bits, constraint, value)  \
  __GANTRY_SYSTEM_ATOMIC(atomicSub, T, "add." sum_type bits, constraint, -value) \
  __GANTRY_SYSTEM_ATOMIC(atomicExch, T, "exch.b" bits, constraint, value)

#define __GANTRY_SYSTEM_INTEGER(T, sign, bits, constraint)                  \
  __GANTRY_SYSTEM_NUMBER(T, "u", bits, constraint)                          \
  __GANTRY_SYSTEM_ATOMIC(atomicMin, T, "min." sign bits, constraint, value) \
  __GANTRY_SYSTEM_ATOMIC(atomicMax, T, "max." sign bits, constraint, value) \
  __GANTRY_SYSTEM_ATOMIC(atomicAnd, T, "and.b" bits, constraint, value)     \
  __GANTRY_SYSTEM_ATOMIC(atomicOr, T, "or.b" bits, constraint, value)       \
  __GANTRY_SYSTEM_ATOMIC(atomicXor, T, "xor.b" bits, constraint, value)

__GANTRY_SYSTEM_NUMBER(float, "f", "32", "f")
__GANTRY_SYSTEM_NUMBER(double, "f", "64", "d")
__GANTRY_SYSTEM_INTEGER(int, "s", "32", "r")
__GANTRY_SYSTEM_INTEGER(unsigned, "u", "32", "r")
__GANTRY_SYSTEM_INTEGER(long, "s", "64", "l")
__GANTRY_SYSTEM_INTEGER(unsigned long, "u", "64", "l")
__GANTRY_SYSTEM_INTEGER(long long, "s", "64", "l")
__GANTRY_SYSTEM_INTEGER(unsigned long long, "u", "64", "l")
__GANTRY_SYSTEM_ATOMIC(atomicInc, unsigned, "inc.u32", "r", value)
__GANTRY_SYSTEM_ATOMIC(atomicDec, unsigned, "dec.u32", "r", value)
