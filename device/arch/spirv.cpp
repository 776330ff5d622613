// The primitives for SPIR-V.
//
// SPIR-V has one barrier, which every thread of a block must reach at the same instruction, and it
// promises no progress to a thread that spins. So a thread that must wait for any reason says so,
// and the link step takes it to the kernel's one meeting place. Warps are a fiction, of 64 lanes
// each. Nothing depends on the hardware's sub-groups.
#include "device/interface/spirv.h"

#include <spirv.hpp>

#include "device/arch/primitives.h"

// The back end turns these into instructions, by their C++ names.
[[gnu::const]] size_t __spirv_BuiltInLocalInvocationId(int axis);
[[gnu::const]] size_t __spirv_BuiltInWorkgroupSize(int axis);
[[gnu::const]] size_t __spirv_BuiltInWorkgroupId(int axis);
[[gnu::const]] size_t __spirv_BuiltInNumWorkgroups(int axis);
void __spirv_ControlBarrier(int execution_scope, int memory_scope, int semantics);
uint64_t clock_read_device();

namespace gantry::device {
namespace {

constexpr uint32_t kLanes = 64;
constexpr uint32_t kReasons = static_cast<uint32_t>(Wait::kTrap) + 1;

// For each reason, and then for the pauses of each warp, the last round in which a thread gave it.
// Odd and even rounds have a row each, since a fast thread writes while a slow one still reads.
constexpr uint32_t kStamps = kReasons + kMaxBlockThreads / kLanes;
GANTRY_UNINITIALIZED GANTRY_PER_BLOCK uint32_t stamps[2][kStamps];

GANTRY_UNINITIALIZED GANTRY_PER_BLOCK uint32_t lane_values[kMaxBlockThreads];

// The back end takes only a constant axis.
template <size_t kBuiltIn(int)>
uint32_t along(int axis) {
  if (axis == 0) {
    return kBuiltIn(0);
  }
  return axis == 1 ? kBuiltIn(1) : kBuiltIn(2);
}

uint32_t linear_thread() {
  return (thread_in_block(2) * block_threads(1) + thread_in_block(1)) * block_threads(0) +
         thread_in_block(0);
}

uint32_t linear_threads() {
  return block_threads(0) * block_threads(1) * block_threads(2);
}

}  // namespace

extern "C" {

[[gnu::used]] void __gantry_hardware_barrier() {
  __spirv_ControlBarrier(spv::ScopeWorkgroup, spv::ScopeWorkgroup,
                         spv::MemorySemanticsAcquireReleaseMask |
                             spv::MemorySemanticsWorkgroupMemoryMask |
                             spv::MemorySemanticsCrossWorkgroupMemoryMask);
}

[[gnu::used]] void __gantry_prepare_meetings() {
  for (uint32_t i = linear_thread(); i < kStamps; i += linear_threads()) {
    stamps[0][i] = 1;
    stamps[1][i] = 0;
  }
  __gantry_hardware_barrier();
}

[[gnu::used]] Verdict __gantry_meet(uint32_t round, Wait reason) {
  GANTRY_PER_BLOCK uint32_t* given = stamps[round % 2];
  GANTRY_PER_BLOCK uint32_t* warp_paused = given + kReasons + linear_thread() / kLanes;
  given[static_cast<uint32_t>(reason)] = round;
  if (reason == Wait::kPause) {
    *warp_paused = round;
  }
  __gantry_hardware_barrier();

  Wait latest = Wait::kFinished;
#pragma clang loop unroll(full)
  for (uint32_t i = 1; i < kReasons; ++i) {
    latest = given[i] == round ? static_cast<Wait>(i) : latest;
  }
  if (latest == Wait::kFinished || latest == Wait::kTrap) {
    return Verdict::kLeave;
  }
  bool resumes = reason == Wait::kLanes ? *warp_paused != round : reason == latest;
  return resumes ? Verdict::kResume : Verdict::kStay;
}

// A page fault would not do for a trap: some GPUs ignore it, and on others the driver aborts.
[[gnu::used]] void __gantry_report_trap() {
  store_to_host(&__gantry_device_environment.output->has_trapped, 1U);
  fence(Scope::kSystem);
}

// Nothing tells a kernel where memory lies, but the host's has an address that the CPU can use.
// Intel's driver puts device memory above those, and tags pointers to private and work-group
// memory. The lock is merely slower for any other memory that has such an address.
[[gnu::used]] uint64_t __gantry_lock_for(uint64_t address) {
  constexpr uint64_t kEndOfHostAddresses = uint64_t{1} << 56;
  if (address >= kEndOfHostAddresses || __gantry_device_environment.lacks_host_atomics == 0) {
    return 0;
  }
  uint32_t* locks = __gantry_device_environment.counters->locks;
  return reinterpret_cast<uint64_t>(locks + address / sizeof(uint64_t) % Counters::kLocks);
}

}  // extern "C"

uint32_t thread_in_block(int axis) {
  return along<__spirv_BuiltInLocalInvocationId>(axis);
}

uint32_t block_threads(int axis) {
  return along<__spirv_BuiltInWorkgroupSize>(axis);
}

uint32_t block_in_grid(int axis) {
  return along<__spirv_BuiltInWorkgroupId>(axis);
}

uint32_t grid_blocks(int axis) {
  return along<__spirv_BuiltInNumWorkgroups>(axis);
}

uint32_t warp_size() {
  return kLanes;
}

bool may_run_on_cpu() {
  return true;
}

bool lanes_run_in_lockstep() {
  return false;
}

// Nothing says which other lanes are at this instruction, so only the caller counts as active.
LaneMask active_lanes() {
  return LaneMask{1} << linear_thread() % kLanes;
}

void sync_lanes(LaneMask lanes) {
  if (lanes != active_lanes()) {
    __gantry_wait(Wait::kLanes);
  }
}

LaneMask ballot(LaneMask lanes, bool vote) {
  lane_values[linear_thread()] = vote ? 1 : 0;
  __gantry_wait(Wait::kLanes);
  uint32_t first = linear_thread() / kLanes * kLanes;
  LaneMask votes = 0;
  for (uint32_t lane = 0; lane < kLanes && first + lane < linear_threads(); ++lane) {
    votes |= LaneMask{lane_values[first + lane] & 1} << lane;
  }
  __gantry_wait(Wait::kLanes);
  return votes & lanes;
}

bool has_shuffles() {
  return false;
}

uint32_t shuffle_down(LaneMask /*lanes*/, uint32_t value, uint32_t delta, uint32_t width) {
  uint32_t self = linear_thread();
  lane_values[self] = value;
  __gantry_wait(Wait::kLanes);
  uint32_t result = lane_values[(self & (width - 1)) + delta < width ? self + delta : self];
  __gantry_wait(Wait::kLanes);
  return result;
}

void block_barrier() {
  __gantry_wait(Wait::kBlockBarrier);
}

void aligned_block_barrier() {
  __gantry_wait(Wait::kAlignedBarrier);
}

bool try_partial_barrier(uint32_t /*threads*/) {
  __gantry_wait(Wait::kPartialBarrier);
  return true;
}

// Intel's compiler makes atomic updates of both.
bool loads_and_stores_are_atomic() {
  return false;
}

void fence(Scope scope) {
  switch (scope) {
    case Scope::kBlock:
      return __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_WRKGRP);
    case Scope::kDevice:
      return __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_DEVICE);
    case Scope::kSystem:
      return __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_SYSTEM);
  }
}

uint32_t count_in(uint32_t* counter) {
  fence(Scope::kDevice);
  uint32_t old = atomic_add<Scope::kDevice>(counter, 1U);
  fence(Scope::kDevice);
  return old;
}

void pause() {
  __gantry_wait(Wait::kPause);
}

// SPIR-V has no way to sleep.
void sleep_for(uint32_t /*microseconds*/) {}

uint64_t clock_ticks() {
  return clock_read_device();
}

void trap() {
  __builtin_trap();
}

// The driver compiles the module again, so nothing said here would last.
uint32_t pin_here(uint32_t value) {
  return value;
}

void* dynamic_shared_memory() {
  return __gantry_dynamic_shared();
}

// The back end gives SPIR-V's test for a private pointer a type that Intel's compiler rejects. So a
// local counts as private unless it is on the heap, which at worst costs a copy.
uint64_t private_extent(const void* object) {
  const Heap& heap = __gantry_device_environment.heap;
  uint64_t position =
      reinterpret_cast<uintptr_t>(object) - reinterpret_cast<uintptr_t>(heap.granules);
  return position < heap.words * kBytesPerHeapWord ? 0 : __gantry_largest_local();
}

// The driver sizes the stack, and does not tell.
bool stack_has_room(uint32_t /*bytes*/, uint32_t /*size*/) {
  return true;
}

}  // namespace gantry::device
