// LLVM's extensions in <ompx.h>, which show the hardware as CUDA does. They work in ompx_bare
// kernels, where the rest of the runtime has not been started.
#include "device/arch/primitives.h"

namespace gantry::device {

extern "C" {

int32_t ompx_thread_id(int32_t axis) {
  return thread_in_block(axis);
}

int32_t ompx_block_dim(int32_t axis) {
  return block_threads(axis);
}

int32_t ompx_block_id(int32_t axis) {
  return block_in_grid(axis);
}

int32_t ompx_grid_dim(int32_t axis) {
  return grid_blocks(axis);
}

void ompx_sync_block(int32_t /*ordering*/) {
  aligned_block_barrier();
}

void ompx_sync_block_acq_rel() {
  aligned_block_barrier();
}

void ompx_sync_block_divergent(int32_t /*ordering*/) {
  block_barrier();
}

LaneMask ompx_ballot_sync(LaneMask lanes, int32_t vote) {
  return ballot(lanes, vote != 0);
}

int32_t ompx_shfl_down_sync_i(LaneMask lanes, int32_t value, uint32_t delta, int32_t width) {
  return shuffle_down(lanes, value, delta, width);
}

float ompx_shfl_down_sync_f(LaneMask lanes, float value, uint32_t delta, int32_t width) {
  return __builtin_bit_cast(float,
                            shuffle_down(lanes, __builtin_bit_cast(uint32_t, value), delta, width));
}

int64_t ompx_shfl_down_sync_l(LaneMask lanes, int64_t value, uint32_t delta, int32_t width) {
  return shuffle_down_wide(lanes, value, delta, width);
}

double ompx_shfl_down_sync_d(LaneMask lanes, double value, uint32_t delta, int32_t width) {
  return __builtin_bit_cast(
      double, shuffle_down_wide(lanes, __builtin_bit_cast(uint64_t, value), delta, width));
}

void* llvm_omp_target_dynamic_shared_alloc() {
  return dynamic_shared_memory();
}

void* llvm_omp_get_dynamic_shared() {
  return dynamic_shared_memory();
}

}  // extern "C"
}  // namespace gantry::device
