#include "device/openmp/team.h"

namespace gantry::device {

[[gnu::used]] GANTRY_UNINITIALIZED GANTRY_PER_BLOCK Exchange exchange;

namespace {

constexpr uint32_t kWholeBlock = 0;

// A thread touches only its own level, so no barrier guards it, and a load folds into the store
// before it.
GANTRY_UNINITIALIZED GANTRY_PER_BLOCK uint16_t nesting_levels[kMaxBlockThreads];
// Not for generic kernels. It folds to a constant in a kernel that never asks for fewer threads.
GANTRY_UNINITIALIZED GANTRY_PER_BLOCK uint32_t spmd_team_size;

bool team_is_whole_block() {
  return !is_generic() && spmd_team_size == kWholeBlock;
}

// The additions of one round sum to the top bit, so it flips when the last thread arrives. No
// thread has a branch of its own, which lanes in lockstep could be left waiting for.
[[gnu::noinline]] void counting_barrier(Team team, LaneMask lanes) {
  constexpr uint32_t kTopBit = uint32_t{1} << 31;
  fence(Scope::kBlock);
  uint32_t share = team.rank == 0 ? kTopBit - (team.size - 1) : 1;
  uint32_t before = atomic_add<Scope::kBlock>(&exchange.arrivals, share);
  while (((before ^ atomic_load<Scope::kBlock>(&exchange.arrivals)) & kTopBit) == 0) {
    pause();
  }
  fence(Scope::kBlock);
  sync_lanes(lanes);
}

}  // namespace

uint32_t nesting_level() {
  return nesting_levels[thread_in_block()];
}

void set_nesting_level(uint32_t level) {
  nesting_levels[thread_in_block()] = level;
}

void form_team(uint32_t size) {
  if (is_generic()) {
    exchange.team_size = size;
  } else {
    spmd_team_size = size;
  }
  exchange.arrivals = 0;
}

void form_team_of_whole_block() {
  spmd_team_size = kWholeBlock;
}

Team outermost_team() {
  if (is_generic()) {
    return {thread_in_block() == main_thread() ? 0 : thread_in_block(), exchange.team_size};
  }
  return {thread_in_block(), spmd_team_size == kWholeBlock ? block_threads() : spmd_team_size};
}

Team current_team() {
  return nesting_level() == 1 ? outermost_team() : Team{0, 1};
}

LaneMask team_lanes() {
  if (team_is_whole_block()) {
    return kAllLanes;
  }
  Team team = outermost_team();
  uint32_t lanes = team.size - (team.rank & ~(warp_size() - 1));
  return lanes >= warp_size() ? kAllLanes : (LaneMask{1} << lanes) - 1;
}

GANTRY_INLINE void team_barrier() {
  if (nesting_level() != 1) {
    return;
  }
  if (team_is_whole_block()) {
    block_barrier();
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
    exchange.broadcast = value;
  }
  team_barrier();
  return exchange.broadcast;
}

}  // namespace gantry::device
