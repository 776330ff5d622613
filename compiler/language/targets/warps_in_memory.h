// Warps for a target that has none: their lanes exchange values through shared memory.
#pragma once

namespace gantry::language {

__GANTRY_INLINE unsigned* lane_values() {
  constexpr int kMostThreads = 1024;
  static __shared__ unsigned values[kMostThreads];
  return values;
}

__GANTRY_INLINE unsigned linear_thread() {
  return (thread_in_block(2) * block_threads(1) + thread_in_block(1)) * block_threads(0) +
         thread_in_block(0);
}

__GANTRY_INLINE unsigned lane() {
  return linear_thread() % warpSize;
}

// Nothing says which other lanes are at this instruction, so only the caller counts as active.
__GANTRY_INLINE LaneMask active_lanes() {
  return LaneMask{1} << lane();
}

__GANTRY_INLINE unsigned read_lane(LaneMask lanes, unsigned value, unsigned source) {
  unsigned* warp = lane_values() + (linear_thread() - lane());
  warp[lane()] = value;
  sync_lanes(lanes);
  value = warp[source];
  sync_lanes(lanes);
  return value;
}

__GANTRY_INLINE LaneMask ballot(LaneMask lanes, bool vote) {
  unsigned* warp = lane_values() + (linear_thread() - lane());
  // A lane that has returned gives no vote.
  for (int other = 0; other < warpSize; ++other) {
    if ((lanes >> other & 1) != 0) {
      warp[other] = 0;
    }
  }
  sync_lanes(lanes);
  warp[lane()] = vote;
  sync_lanes(lanes);
  LaneMask votes = 0;
  for (int other = 0; other < warpSize; ++other) {
    votes |= LaneMask{warp[other] & 1} << other;
  }
  sync_lanes(lanes);
  return votes & lanes;
}

}  // namespace gantry::language
