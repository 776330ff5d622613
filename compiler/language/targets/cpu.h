// The primitives for the CPU, where one thread of the host runs a whole block. What is __shared__
// therefore becomes thread-local, and that serves for the block's own state too.
#pragma once

#include "device/interface/cpu.h"

constexpr int warpSize = gantry::cpu::kWarpSize;

#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))

// gantry-link cuts a kernel at each call of this.
extern "C" __device__ void __gantry_wait(gantry::cpu::Wait reason);

__GANTRY_INLINE void __syncthreads() {
  __gantry_wait(gantry::cpu::kAtBarrier);
}

namespace gantry::cpu {

// Every file defines what follows, and -fgpu-rdc links several files into one module.
#define __GANTRY_ONE_COPY __attribute__((weak))

__GANTRY_ONE_COPY __shared__ Block block;
__GANTRY_ONE_COPY __shared__ unsigned thread_x, thread_y, thread_z;

template <class Visit>
__GANTRY_INLINE void for_each_thread(const Block& given, Visit visit) {
  const uint3 threads = {given.threads[0], given.threads[1], given.threads[2]};
  unsigned linear = 0;
  for (unsigned z = 0; z < threads.z; ++z) {
    thread_z = z;
    for (unsigned y = 0; y < threads.y; ++y) {
      thread_y = y;
      for (unsigned x = 0; x < threads.x; ++x) {
        thread_x = x;
        visit(linear++);
      }
    }
  }
}

// gantry-link adds the calls of these.
extern "C" {

__GANTRY_ONE_COPY __device__ __attribute__((always_inline)) void __gantry_run_through(
    const Block* given, Step step) {
  block = *given;
  const char* arguments = given->arguments;
  for_each_thread(*given, [&](unsigned) { step(arguments, nullptr, 0); });
}

__GANTRY_ONE_COPY __device__ __attribute__((always_inline)) void __gantry_run_in_steps(
    const Block* given, Step step, size_t frame_bytes) {
  block = *given;
  const char* arguments = given->arguments;
  char* frames = given->frames;
  unsigned states[kMostThreads];
  for_each_thread(*given, [&](unsigned thread) { states[thread] = kAtBarrier; });
  for (unsigned latest = kAtBarrier; latest != kFinished;) {
    const unsigned resumed = latest;
    latest = kFinished;
    for_each_thread(*given, [&](unsigned thread) {
      unsigned& state = states[thread];
      if (state % kWaitKinds == resumed) {
        state = step(arguments, frames + thread * frame_bytes, state / kWaitKinds);
      }
      latest = __builtin_elementwise_max(latest, state % kWaitKinds);
    });
  }
}

__GANTRY_ONE_COPY __device__ void* __gantry_dynamic_shared() {
  return block.dynamic_shared;
}

__GANTRY_ONE_COPY __device__ __attribute__((noreturn, cold)) void __gantry_fail(
    const char* condition, const char* file, unsigned line, const char* function) {
  const Failure failure = {condition, file, function, line};
  block.fail(&failure);
  __builtin_unreachable();
}

}  // extern "C"
}  // namespace gantry::cpu

extern "C" __GANTRY_INLINE __attribute__((noreturn)) void __assert_fail(
    const char* condition, const char* file, unsigned line, const char* function) noexcept {
  gantry::cpu::__gantry_fail(condition, file, line, function);
}

namespace gantry::language {

using LaneMask = unsigned;

__GANTRY_INLINE unsigned thread_in_block(int axis) {
  return axis == 0 ? cpu::thread_x : (axis == 1 ? cpu::thread_y : cpu::thread_z);
}

__GANTRY_INLINE unsigned block_threads(int axis) {
  return cpu::block.threads[axis];
}

__GANTRY_INLINE unsigned block_in_grid(int axis) {
  return cpu::block.index[axis];
}

__GANTRY_INLINE unsigned grid_blocks(int axis) {
  return cpu::block.blocks[axis];
}

__GANTRY_INLINE void wait_for_lanes() {
  __gantry_wait(cpu::kForLanes);
}

struct Time {
  long seconds, nanoseconds;
};

__device__ int read_clock(int clock, Time* time) __asm__("clock_gettime");

__GANTRY_INLINE unsigned long long steady_ticks() {
  constexpr int kMonotonic = 1;
  Time now;
  read_clock(kMonotonic, &now);
  return now.seconds * 1000000000 + now.nanoseconds;
}

__GANTRY_INLINE unsigned long long cycles() {
  return steady_ticks();
}

}  // namespace gantry::language

#include "warps_in_memory.h"
