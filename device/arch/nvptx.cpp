// The primitives for NVIDIA GPUs, from sm_70 on.
#include "device/arch/primitives.h"

extern "C" GANTRY_PER_BLOCK char __gantry_dynamic_shared[] __attribute__((aligned(16)));

namespace gantry::device {

#include "device/arch/nvptx_common.h"

constexpr uint32_t kWarpSize = 32;

uint32_t warp_size() {
  return kWarpSize;
}

bool may_run_on_cpu() {
  return false;
}

bool lanes_run_in_lockstep() {
  return false;
}

bool has_shuffles() {
  return true;
}

uint32_t shuffle_down(LaneMask lanes, uint32_t value, uint32_t delta, uint32_t width) {
  uint32_t segment_and_clamp = ((kWarpSize - width) << 8) | (kWarpSize - 1);
  return __nvvm_shfl_sync_down_i32(lanes, value, delta, segment_and_clamp);
}

// The warp's lanes should need no bringing together first. But with ptxas -O0 the barrier lets
// threads through early, or hangs, if a loop has left their warp divided.
void block_barrier() {
  sync_lanes(kAllLanes);
  __nvvm_barrier_sync(0);
}

void aligned_block_barrier() {
  __syncthreads();
}

bool try_partial_barrier(uint32_t threads) {
  if (threads % kWarpSize != 0) {
    return false;
  }
  sync_lanes(kAllLanes);
  __nvvm_barrier_sync_cnt(1, threads);
  return true;
}

bool loads_and_stores_are_atomic() {
  return true;
}

void fence(Scope scope) {
  switch (scope) {
    case Scope::kBlock:
      return __nvvm_membar_cta();
    case Scope::kDevice:
      return __nvvm_membar_gl();
    case Scope::kSystem:
      return __nvvm_membar_sys();
  }
}

// `fence` is sequentially consistent, which takes longer.
uint32_t count_in(uint32_t* counter) {
  uint32_t old = 0;
  asm volatile("atom.acq_rel.gpu.add.u32 %0, [%1], 1;" : "=r"(old) : "l"(counter) : "memory");
  return old;
}

void pause() {
  asm volatile("nanosleep.u32 20;");
}

void sleep_for(uint32_t microseconds) {
  // One instruction sleeps for at most a millisecond.
  constexpr uint32_t kLongest = 1000;
  for (uint32_t slept = 0; slept < microseconds; slept += kLongest) {
    uint32_t left = microseconds - slept;
    asm volatile("nanosleep.u32 %0;" : : "r"((left < kLongest ? left : kLongest) * 1000));
  }
}

uint64_t clock_ticks() {
  uint64_t nanoseconds = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
  return nanoseconds;
}

void trap() {
  __builtin_trap();
}

uint32_t pin_here(uint32_t value) {
  asm volatile("" : "+r"(value));
  return value;
}

void* dynamic_shared_memory() {
  return (void*)__gantry_dynamic_shared;
}

// The stack grows down from the top of a window of 16 MiB, and holds at most 512 KiB.
uint64_t private_extent(const void* object) {
  constexpr uint64_t kWindowBytes = 16 << 20;
  constexpr uint64_t kMaxStackBytes = 512 << 10;
  if (!__nvvm_isspacep_local(object)) {
    return 0;
  }
  uint64_t above = kWindowBytes - reinterpret_cast<uintptr_t>(object) % kWindowBytes;
  return above < kMaxStackBytes ? above : kMaxStackBytes;
}

[[gnu::noinline]] bool stack_has_room(uint32_t bytes, uint32_t size) {
  char top = 0;
  return private_extent(&top) + bytes <= size;
}

}  // namespace gantry::device
