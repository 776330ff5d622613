// What the SPIR-V primitives and the passes of compiler/passes/spirv/ expect of each other.
#pragma once

#include <stdint.h>

namespace gantry::device {

// Why a thread gives way to the rest of its block. Threads stay at a barrier for as long as
// another thread gives a later reason.
enum class Wait : uint32_t {
  kFinished,
  kAlignedBarrier,
  kBlockBarrier,
  kPartialBarrier,
  kLanes,
  kPause,
  kTrap,
};

// What a thread does after a meeting. The whole block leaves together.
enum class Verdict : uint32_t { kStay, kResume, kLeave };

extern "C" {

// The link step replaces the calls of these.
void __gantry_wait(Wait reason);
void* __gantry_dynamic_shared();
uint64_t __gantry_largest_local();

// The link step adds the calls of these. Rounds count from 1.
void __gantry_hardware_barrier();
void __gantry_prepare_meetings();
Verdict __gantry_meet(uint32_t round, Wait reason);
void __gantry_report_trap();
// The address of the 32-bit lock that stands in for atomic operations at `address`, or else zero.
uint64_t __gantry_lock_for(uint64_t address);

}  // extern "C"
}  // namespace gantry::device
