// The primitives for AMD GPUs. The chip, and so the wave size, is unknown until a program is
// linked.
#include "device/arch/primitives.h"

extern "C" GANTRY_PER_BLOCK char __gantry_dynamic_shared[] __attribute__((aligned(16)));

namespace gantry::device {

#include "device/arch/amdgpu_common.h"

uint32_t warp_size() {
  return __builtin_amdgcn_wavefrontsize();
}

bool may_run_on_cpu() {
  return false;
}

bool lanes_run_in_lockstep() {
  return true;
}

void sync_lanes(LaneMask /*lanes*/) {
  __builtin_amdgcn_wave_barrier();
}

LaneMask ballot(LaneMask lanes, bool vote) {
  return lanes & ballot_of_active_lanes(vote);
}

bool has_shuffles() {
  return true;
}

uint32_t shuffle_down(LaneMask lanes, uint32_t value, uint32_t delta, uint32_t width) {
  uint32_t self = lane();
  uint32_t source = (self & (width - 1)) + delta < width ? self + delta : self;
  return read_lane(lanes, value, source);
}

void aligned_block_barrier() {
  block_barrier();
}

bool try_partial_barrier(uint32_t /*threads*/) {
  return false;
}

bool loads_and_stores_are_atomic() {
  return true;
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

uint32_t count_in(uint32_t* counter) {
  return __scoped_atomic_fetch_add(counter, 1, __ATOMIC_ACQ_REL, __MEMORY_SCOPE_DEVICE);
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

// The low half of a local's address is its place in the stack.
[[gnu::noinline]] bool stack_has_room(uint32_t bytes, uint32_t size) {
  constexpr uint32_t kMaxStackBytes = (128 << 10) - 16;
  char top = 0;
  const auto used = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(&top));
  return used + bytes <= (size < kMaxStackBytes ? size : kMaxStackBytes);
}

}  // namespace gantry::device
