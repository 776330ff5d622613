// The primitives for AMD GPUs. The chip, and so the wave size, is unknown until a program is
// linked.
#include "device/arch/primitives.h"

extern "C" GANTRY_PER_BLOCK char __gantry_dynamic_shared[] __attribute__((aligned(16)));

namespace gantry::device {
namespace {

// How the hidden kernel arguments begin, in code objects 5 and 6.
struct HiddenArguments {
  uint32_t blocks[3];
  uint16_t threads[3];
};

const GANTRY_CONSTANT HiddenArguments* hidden_arguments() {
  return (const GANTRY_CONSTANT HiddenArguments*)__builtin_amdgcn_implicitarg_ptr();
}

uint32_t lane() {
  return __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
}

}  // namespace

uint32_t thread_in_block(int axis) {
  if (axis == 0) {
    return __builtin_amdgcn_workitem_id_x();
  }
  return axis == 1 ? __builtin_amdgcn_workitem_id_y() : __builtin_amdgcn_workitem_id_z();
}

uint32_t block_threads(int axis) {
  return hidden_arguments()->threads[axis];
}

uint32_t block_in_grid(int axis) {
  if (axis == 0) {
    return __builtin_amdgcn_workgroup_id_x();
  }
  return axis == 1 ? __builtin_amdgcn_workgroup_id_y() : __builtin_amdgcn_workgroup_id_z();
}

uint32_t grid_blocks(int axis) {
  return hidden_arguments()->blocks[axis];
}

uint32_t warp_size() {
  return __builtin_amdgcn_wavefrontsize();
}

bool lanes_run_in_lockstep() {
  return true;
}

LaneMask active_lanes() {
  return __builtin_amdgcn_read_exec();
}

void sync_lanes(LaneMask /*lanes*/) {
  __builtin_amdgcn_wave_barrier();
}

LaneMask ballot(LaneMask lanes, bool vote) {
  constexpr int kNotEqual = 33;
  return lanes & __builtin_amdgcn_uicmp(vote ? 1 : 0, 0, kNotEqual);
}

uint32_t shuffle_down(LaneMask /*lanes*/, uint32_t value, uint32_t delta, uint32_t width) {
  uint32_t self = lane();
  uint32_t source = (self & (width - 1)) + delta < width ? self + delta : self;
  return __builtin_amdgcn_ds_bpermute(source * sizeof(uint32_t), value);
}

void block_barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

void aligned_block_barrier() {
  block_barrier();
}

bool try_partial_barrier(uint32_t /*threads*/) {
  return false;
}

void fence(Scope scope) {
  switch (scope) {
    case Scope::kBlock:
      return __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
    case Scope::kDevice:
      return __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
    case Scope::kSystem:
      return __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
  }
}

void pause() {
  __builtin_amdgcn_s_sleep(1);
}

void sleep_for(uint32_t microseconds) {
  // The longest sleep is about 8,000 cycles.
  constexpr uint32_t kLongestMicroseconds = 4;
  for (uint32_t slept = 0; slept < microseconds; slept += kLongestMicroseconds) {
    __builtin_amdgcn_s_sleep(127);
  }
}

uint64_t clock_ticks() {
  return __builtin_readsteadycounter();
}

void trap() {
  __builtin_trap();
}

uint32_t pin_here(uint32_t value) {
  asm volatile("" : "+v"(value));
  return value;
}

void* dynamic_shared_memory() {
  return (void*)__gantry_dynamic_shared;
}

// The stack grows up, so the object ends below this call's own frame.
[[gnu::noinline]] uint64_t private_extent(const void* object) {
  if (!__builtin_amdgcn_is_private((const __attribute__((address_space(0))) void*)object)) {
    return 0;
  }
  char top = 0;
  return reinterpret_cast<uintptr_t>(&top) - reinterpret_cast<uintptr_t>(object);
}

}  // namespace gantry::device
