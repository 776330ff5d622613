// Warps for a target that has none: their lanes exchange values through shared memory.
//
// The target's `wait_for_lanes` lets every thread of the block run until it waits. A round has two
// such waits. Before the first each lane posts where it is, and between them it reads the others'
// posts to learn whether it is its turn. So lanes may diverge, and join again as on a GPU.
#pragma once

namespace gantry::language {

__GANTRY_INLINE unsigned linear_thread() {
  return (thread_in_block(2) * block_threads(1) + thread_in_block(1)) * block_threads(0) +
         thread_in_block(0);
}

__GANTRY_INLINE unsigned lane() {
  return linear_thread() % warpSize;
}

// A struct of arrays has no padding, and Intel has little shared memory.
struct Posts {
  static constexpr int kMostThreads = 1024;
  static constexpr unsigned kNowhere = 0;  // the thread has returned, or waits at a barrier
  static constexpr LaneMask kWhoeverIsHere = 0;

  LaneMask named[kMostThreads];
  unsigned value[kMostThreads];
  unsigned short place[kMostThreads];
};

__GANTRY_INLINE Posts& posts() {
  static __shared__ Posts all;
  return all;
}

// The lanes that go on together with the caller, or none if they must let another go first.
__GANTRY_INLINE LaneMask find_peers(unsigned place, LaneMask named) {
  const unsigned first = linear_thread() - lane();
  const unsigned rest = block_threads(0) * block_threads(1) * block_threads(2) - first;
  const unsigned count = rest < warpSize ? rest : warpSize;
  const bool is_by_place = named == Posts::kWhoeverIsHere;
  LaneMask waiting = 0;
  LaneMask peers = 0;
  for (unsigned other = 0; other < count; ++other) {
    const unsigned its_place = posts().place[first + other];
    const bool is_alike =
        (posts().named[first + other] == named) & (!is_by_place | (its_place == place));
    waiting |= LaneMask{its_place != Posts::kNowhere} << other;
    peers |= LaneMask{is_alike} << other;
  }
  waiting &= is_by_place ? ~LaneMask{0} : named;
  peers &= waiting;
  if (peers == waiting) {
    return peers;
  }
  for (LaneMask left = peers; left != 0; left &= left - 1) {
    const unsigned its_place = posts().place[first + __builtin_ctzg(left)];
    place = its_place < place ? its_place : place;
  }
  // A lane that can do without these may yet come. Of two that need each other, the earlier goes.
  for (LaneMask left = waiting & ~peers; left != 0; left &= left - 1) {
    const unsigned other = first + __builtin_ctzg(left);
    const LaneMask needed = posts().named[other];
    if (posts().place[other] < place ||
        (needed != Posts::kWhoeverIsHere && (needed & peers) == 0 && !is_by_place)) {
      return 0;
    }
  }
  return peers;
}

__GANTRY_INLINE void end_round() {
  wait_for_lanes();
  posts().place[linear_thread()] = Posts::kNowhere;
}

// gantry-link's order-lanes numbers the places, and adds calls of the first and the last of these.
// They are weak because -fgpu-rdc links several files into one module.
extern "C" {

__device__ __attribute__((weak)) void __gantry_prepare_lanes() {
  posts().place[linear_thread()] = Posts::kNowhere;
}

// Gives the caller's peers, whose values can be read until it calls end_round.
__device__ __attribute__((weak)) LaneMask __gantry_gather_lanes(unsigned place, LaneMask named,
                                                                unsigned value) {
  posts().named[linear_thread()] = named;
  posts().value[linear_thread()] = value;
  posts().place[linear_thread()] = place;
  while (true) {
    wait_for_lanes();
    if (const LaneMask peers = find_peers(place, named)) {
      return peers;
    }
    wait_for_lanes();
  }
}

__device__ __attribute__((weak)) LaneMask __gantry_active_lanes(unsigned place) {
  const LaneMask peers = __gantry_gather_lanes(place, Posts::kWhoeverIsHere, 0);
  end_round();
  return peers;
}

}  // extern "C"

constexpr unsigned kUnnumberedPlace = 1;

__GANTRY_INLINE LaneMask active_lanes() {
  return __gantry_active_lanes(kUnnumberedPlace);
}

// The caller counts as named, or it would have no peers.
__GANTRY_INLINE LaneMask gather(LaneMask lanes, unsigned value) {
  return __gantry_gather_lanes(kUnnumberedPlace, lanes | LaneMask{1} << lane(), value);
}

__GANTRY_INLINE void sync_lanes(LaneMask lanes) {
  gather(lanes, 0);
  end_round();
}

__GANTRY_INLINE unsigned read_lane(LaneMask lanes, unsigned value, unsigned source) {
  gather(lanes, value);
  value = posts().value[linear_thread() - lane() + source];
  end_round();
  return value;
}

__GANTRY_INLINE LaneMask ballot(LaneMask lanes, bool vote) {
  const LaneMask peers = gather(lanes, vote);
  LaneMask votes = 0;
  for (int other = 0; other < warpSize; ++other) {
    const bool is_peer = (peers >> other & 1) != 0;
    votes |= LaneMask{is_peer && posts().value[linear_thread() - lane() + other] != 0} << other;
  }
  end_round();
  return votes & lanes;
}

}  // namespace gantry::language
