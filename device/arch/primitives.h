// All that the runtime needs from a GPU architecture. One file under arch/ defines it.
//
// A block is the hardware's group of threads, which runs one OpenMP team. A warp is the part of a
// block whose threads, called lanes, can exchange values by shuffles.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "device/interface/records.h"

// A variable with one copy for each block, which starts with no value.
#define GANTRY_PER_BLOCK __attribute__((address_space(3)))
#define GANTRY_UNINITIALIZED [[clang::loader_uninitialized]]
#define GANTRY_CONSTANT __attribute__((address_space(4)))
#define GANTRY_INLINE [[gnu::always_inline]]
// What the kernel language forces inline in the *_common.h files are ordinary functions here.
#define __GANTRY_INLINE

// The host fills it in when it loads the image.
extern "C" GANTRY_CONSTANT gantry::device::Environment __gantry_device_environment;

namespace gantry::device {

using LaneMask = uint64_t;
constexpr LaneMask kAllLanes = ~LaneMask{0};
constexpr uint32_t kMaxBlockThreads = 1024;

enum class Scope {
  kBlock = __MEMORY_SCOPE_WRKGRP,
  kDevice = __MEMORY_SCOPE_DEVICE,
  kSystem = __MEMORY_SCOPE_SYSTEM,
};

// `axis` is 0, 1 or 2. Only bare kernels use more than the first.
uint32_t thread_in_block(int axis = 0);
uint32_t block_threads(int axis = 0);
uint32_t block_in_grid(int axis = 0);
uint32_t grid_blocks(int axis = 0);
uint32_t warp_size();
// Whether some driver runs this architecture's code on a CPU.
bool may_run_on_cpu();

// If so, a lane that spins keeps the other lanes of its warp from running.
bool lanes_run_in_lockstep();
LaneMask active_lanes();
void sync_lanes(LaneMask lanes);
LaneMask ballot(LaneMask lanes, bool vote);
// If not, a shuffle goes through memory, and costs two waits.
bool has_shuffles();
// The value of the lane `delta` above, within groups of `width` lanes.
uint32_t shuffle_down(LaneMask lanes, uint32_t value, uint32_t delta, uint32_t width);

// Barriers order the block's memory accesses, and do not wait for threads that have ended.
void block_barrier();
// For a place that every thread reaches through the same instructions.
void aligned_block_barrier();
// Among the block's first `threads`, while the others wait at a block barrier. False, at once and
// for all of them, if the hardware has no such barrier for that number.
bool try_partial_barrier(uint32_t threads);

// If so, relaxed atomic loads and stores are ordinary instructions, which work in the host's
// memory.
bool loads_and_stores_are_atomic();
// Acquires and releases.
void fence(Scope scope);
// Adds one, and gives the old value. It releases and acquires within the device.
uint32_t count_in(uint32_t* counter);
// For the body of a spin loop.
void pause();
// For a loop that waits for the host, whose memory is slow to ask. Unlike `pause` it needs nothing
// of the block's other threads. It may return early.
void sleep_for(uint32_t microseconds);
uint64_t clock_ticks();
[[noreturn]] void trap();

// Gives `value`, in such a way that the compiler cannot compute what depends on it any earlier.
// Hoisted out of a kernel's outer loop, such values would occupy registers throughout its inner
// one.
uint32_t pin_here(uint32_t value);

void* dynamic_shared_memory();
// Zero if other threads can reach `object`. Otherwise it is on the caller's stack, and this is an
// upper bound on its size.
uint64_t private_extent(const void* object);
// Whether `bytes` more would still fit in a stack of `size`.
bool stack_has_room(uint32_t bytes, uint32_t size);

inline uint64_t shuffle_down_wide(LaneMask lanes, uint64_t value, uint32_t delta, uint32_t width) {
  uint64_t low = shuffle_down(lanes, value, delta, width);
  uint64_t high = shuffle_down(lanes, value >> 32, delta, width);
  return high << 32 | low;
}

// Relaxed atomics. Callers place their own fences.
template <Scope kScope, class T>
auto atomic_load(T* address) {
  return __scoped_atomic_load_n(address, __ATOMIC_RELAXED, static_cast<int>(kScope));
}

template <Scope kScope, class T, class Value>
void atomic_store(T* address, Value value) {
  __scoped_atomic_store_n(address, value, __ATOMIC_RELAXED, static_cast<int>(kScope));
}

template <Scope kScope, class T, class Value>
auto atomic_add(T* address, Value value) {
  return __scoped_atomic_fetch_add(address, value, __ATOMIC_RELAXED, static_cast<int>(kScope));
}

template <Scope kScope, class T, class Value>
auto atomic_or(T* address, Value value) {
  return __scoped_atomic_fetch_or(address, value, __ATOMIC_RELAXED, static_cast<int>(kScope));
}

template <Scope kScope, class T, class Value>
auto atomic_and(T* address, Value value) {
  return __scoped_atomic_fetch_and(address, value, __ATOMIC_RELAXED, static_cast<int>(kScope));
}

// Gives the value that it found.
template <Scope kScope, class T, class Value>
Value atomic_compare_swap(T* address, Value expected, Value desired) {
  __scoped_atomic_compare_exchange_n(address, &expected, desired, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED, static_cast<int>(kScope));
  return expected;
}

// For a word that the host reads or writes while the kernel runs. They are relaxed, and use no
// atomic operation, which some GPUs lack for the host's memory.
template <class T>
T load_from_host(T* address) {
  if (loads_and_stores_are_atomic()) {
    return atomic_load<Scope::kSystem>(address);
  }
  // This empties the caches that could still hold an old value.
  fence(Scope::kSystem);
  return *static_cast<volatile T*>(address);
}

template <class T>
void store_to_host(T* address, T value) {
  if (loads_and_stores_are_atomic()) {
    atomic_store<Scope::kSystem>(address, value);
  } else {
    *static_cast<volatile T*>(address) = value;
  }
}

}  // namespace gantry::device
