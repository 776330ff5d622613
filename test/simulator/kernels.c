// The kernels that the simulator's tests launch. Each takes the same three arguments.
#include <stdint.h>

#include "expressions.h"

#define GLOBAL __attribute__((address_space(1)))
#define KERNEL(name)                                                 \
  __attribute__((amdgpu_kernel, visibility("protected"))) void name( \
      GLOBAL uint32_t* to, GLOBAL uint32_t* from, uint64_t value)

static uint32_t item(void) {
  return __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();
}

static __attribute__((address_space(3), loader_uninitialized)) uint32_t shared[256];
__attribute__((visibility("protected"))) uint32_t variable = 41;
__attribute__((visibility("protected"))) uint32_t* pointer_to_variable = &variable;

KERNEL(fill) {
  to[item()] = value;
}

KERNEL(copy) {
  to[item()] = from[item()];
}

KERNEL(read_variable) {
  *to = *pointer_to_variable + 1;
}

KERNEL(trap) {
  __builtin_trap();
}

KERNEL(index_lds) {
  ((volatile __attribute__((address_space(3))) uint32_t*)shared)[value] = 1;
}

KERNEL(index_stack) {
  volatile uint32_t local[16];
  local[value] = 1;
}

KERNEL(matrix_instruction) {
#ifdef __GFX9__
  __asm__ volatile("v_mfma_f64_4x4x4f64 v[0:1], v[2:3], v[4:5], 0");
#endif
}

// Raises `to`, and then waits for `from`.
KERNEL(handshake) {
  __atomic_store_n(to, 1, __ATOMIC_SEQ_CST);
  while (__atomic_load_n(from, __ATOMIC_SEQ_CST) == 0) {
  }
}

// Every work-item waits until all `value` of them have arrived.
KERNEL(meet) {
  __atomic_fetch_add(to, 1, __ATOMIC_SEQ_CST);
  while (__atomic_load_n(to, __ATOMIC_SEQ_CST) < value) {
  }
}

// No option makes both compilers choose these instructions.
#define ATOMIC(name) \
  __asm__ volatile("global_atomic_" name " %0, %1, off" : : "v"(to), "v"(1) : "memory")

KERNEL(add_float) {
  ATOMIC("add_f32");
}

KERNEL(set_bit) {
  ATOMIC("or");
}

KERNEL(add_and_swap) {
  ATOMIC("add");
  ATOMIC("swap");
  __sync_val_compare_and_swap(to, 1, 2);
}

KERNEL(take_tickets) {
  to[item()] = __atomic_fetch_add(from, 1, __ATOMIC_RELAXED);
}

// For a group of 256.
KERNEL(reverse_through_lds) {
  uint32_t index = __builtin_amdgcn_workitem_id_x();
  shared[index] = index;
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  to[index] = shared[255 - index];
}

// For groups of 4 x 3 x 2 in a grid of at most 8 x 8 x 8.
KERNEL(mark_position) {
  uint32_t x = __builtin_amdgcn_workgroup_id_x() * 4 + __builtin_amdgcn_workitem_id_x();
  uint32_t y = __builtin_amdgcn_workgroup_id_y() * 3 + __builtin_amdgcn_workitem_id_y();
  uint32_t z = __builtin_amdgcn_workgroup_id_z() * 2 + __builtin_amdgcn_workitem_id_z();
  to[(z * 8 + y) * 8 + x] += 1;
}

KERNEL(read_clock) {
  *(GLOBAL uint64_t*)to = __builtin_readsteadycounter();
}

KERNEL(evaluate) {
  evaluate_expressions((uint64_t*)from + item() * kInputCount,
                       (uint64_t*)to + item() * kResultCount);
}
