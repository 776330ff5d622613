#include "device/openmp/team.h"

namespace gantry::device {

namespace known {
// A thread touches only its own.
GANTRY_UNINITIALIZED GANTRY_PER_BLOCK uint16_t nesting_levels[kMaxBlockThreads];
GANTRY_UNINITIALIZED GANTRY_PER_BLOCK uint32_t team_size;
}  // namespace known

namespace {

GANTRY_UNINITIALIZED GANTRY_PER_BLOCK uint64_t broadcast_value;
// At a barrier that the hardware cannot serve.
GANTRY_UNINITIALIZED GANTRY_PER_BLOCK uint32_t arrivals;

// The additions of one round sum to the top bit, so it flips when the last thread arrives. No
// thread has a branch of its own, which lanes in lockstep could be left waiting for.
[[gnu::noinline]] void counting_barrier(Team team, LaneMask lanes) {
  constexpr uint32_t kTopBit = uint32_t{1} << 31;
  fence(Scope::kBlock);
  uint32_t share = team.rank == 0 ? kTopBit - (team.size - 1) : 1;
  uint32_t before = atomic_add<Scope::kBlock>(&arrivals, share);
  while (((before ^ atomic_load<Scope::kBlock>(&arrivals)) & kTopBit) == 0) {
    pause();
  }
  fence(Scope::kBlock);
  sync_lanes(lanes);
}

}  // namespace

GANTRY_INLINE void reset_team() {
  set_nesting_level(0);
  arrivals = 0;
}

GANTRY_INLINE uint32_t nesting_level() {
  return known::nesting_levels[thread_in_block()];
}

GANTRY_INLINE void set_nesting_level(uint32_t level) {
  known::nesting_levels[thread_in_block()] = level;
}

GANTRY_INLINE void set_team_size(uint32_t size) {
  known::team_size = size;
}

GANTRY_INLINE Team outermost_team() {
  return {thread_number(), known::team_size == kWholeBlock ? thread_count() : known::team_size};
}

GANTRY_INLINE Team current_team() {
  return nesting_level() == 1 ? outermost_team() : Team{0, 1};
}

GANTRY_INLINE LaneMask team_lanes() {
  if (known::team_size == kWholeBlock) {
    return kAllLanes;
  }
  uint32_t lanes = known::team_size - (thread_number() & ~(threads_per_warp() - 1));
  return lanes >= threads_per_warp() ? kAllLanes : (LaneMask{1} << lanes) - 1;
}

// It stays a call until the link has aligned those that it can.
extern "C" [[gnu::noinline]] void __gantry_unaligned_barrier() {
  block_barrier();
}

GANTRY_INLINE void team_barrier() {
  if (nesting_level() != 1) {
    return;
  }
  if (known::team_size == kWholeBlock) {
    __gantry_unaligned_barrier();
    return;
  }
  Team team = outermost_team();
  if (team.size > 1 && !try_partial_barrier(team.size)) {
    counting_barrier(team, team_lanes());
  }
}

GANTRY_INLINE uint64_t team_broadcast(uint64_t value, bool is_root) {
  if (current_team().size == 1) {
    return value;
  }
  team_barrier();
  if (is_root) {
    broadcast_value = value;
  }
  team_barrier();
  return broadcast_value;
}

}  // namespace gantry::device
