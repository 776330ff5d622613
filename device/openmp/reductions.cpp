// Reductions across a team and across all teams.
//
// The runtime never sees the values. It has a list of pointers to the caller's private copies, and
// functions that the compiler wrote to move and combine them. The order of combining depends only
// on the launch's shape, so a floating-point result is the same on every run.
#include "device/openmp/team.h"

namespace gantry::device {
namespace {

// Fetches the values of the lane `offset` above, then acts on them as `action` says.
using ShuffleAndCombine = void (*)(void* list, int16_t lane, int16_t offset, int16_t action);
// Moves the values of each warp's first lane to the first warp's lanes. It has team barriers.
using GatherWarps = void (*)(void* list, int32_t warps);
using AccessRecord = void (*)(void* records, int32_t index, void* list);

constexpr int16_t kCombine = 0;
constexpr int16_t kIgnore = 3;
// Enough for all the teams that a large GPU runs at once.
constexpr uint32_t kWideFanIn = 4096;
// The rest of the GPU is idle while the last team reads the records, so it waits for several at
// once.
constexpr uint32_t kLoadsInFlight = 4;

struct Reduction {
  void* list;
  ShuffleAndCombine shuffle;
  GatherWarps gather;

  // Leaves the result of the first `count` lanes in lane 0. All of the team's lanes call it.
  GANTRY_INLINE void across_warp(uint32_t lane, uint32_t count) const {
#pragma clang loop unroll(disable)
    while (count > 1) {
      uint32_t half = divide_up(count, 2U);
      shuffle(list, lane, half, lane + half < count ? kCombine : kIgnore);
      count = half;
    }
  }

  // Leaves the result of the first `count` threads in thread 0. The whole team calls it.
  GANTRY_INLINE void across_team(uint32_t count) const {
    uint32_t thread = pin_here(thread_in_block());
    uint32_t lane = thread % warp_size();
    uint32_t first_of_warp = thread - lane;
    if (first_of_warp < count) {
      across_warp(lane, min(count - first_of_warp, warp_size()));
    }
    if (count > warp_size()) {
      uint32_t warps = divide_up(count, warp_size());
      gather(list, warps);
      if (first_of_warp == 0) {
        across_warp(lane, warps);
      }
    }
  }
};

// The teams' results meet in a tree. Each team stores its result and counts itself in at its node.
// The last to arrive combines the node's results and carries on upwards, so no team ever waits.
struct TeamsReduction {
  Reduction reduction;
  void* records;
  AccessRecord store;
  AccessRecord load;
  AccessRecord combine;

  // Thread 0 holds the team's result. Gives true in the team that ends up with the total.
  GANTRY_INLINE bool run(Team team) const {
    uint32_t fan_in = team.size == 1 ? LaunchWord::kLeastFanIn : kWideFanIn;
    auto* counters = static_cast<uint32_t*>(records);
    uint32_t position = block_in_grid();
    // Results at this level lie `spacing` records apart, each in the first record of its subtree.
    uint32_t spacing = 1;
    for (uint32_t results = grid_blocks(); results > 1; results = divide_up(results, fan_in)) {
      uint32_t node = position / fan_in;
      uint32_t children = min(fan_in, results - node * fan_in);
      counters -= divide_up(results, fan_in);
      bool is_last = team.rank == 0 && arrive(position * spacing, counters + node, children);
      if (team.size > 1) {
        is_last = team_broadcast(is_last ? 1 : 0, team.rank == 0) != 0;
      }
      if (!is_last) {
        return false;
      }
      collect(team, node * fan_in * spacing, spacing, children);
      position = node;
      spacing *= fan_in;
    }
    return true;
  }

  GANTRY_INLINE bool arrive(uint32_t record, uint32_t* counter, uint32_t children) const {
    store(records, record, reduction.list);
    fence(Scope::kDevice);
    if (atomic_add<Scope::kDevice>(counter, 1U) != children - 1) {
      return false;
    }
    atomic_store<Scope::kDevice>(counter, 0U);
    return true;
  }

  GANTRY_INLINE void collect(Team team, uint32_t first, uint32_t spacing, uint32_t count) const {
    fence(Scope::kDevice);
    if (team.rank < count) {
      load(records, first + team.rank * spacing, reduction.list);
    }
    // Without pin_here the optimiser computes every load's address ahead, which costs the kernel
    // registers.
#pragma clang loop unroll(disable)
    for (uint32_t child = team.rank + team.size; child < count;) {
#pragma clang loop unroll(full)
      for (uint32_t i = 0; i < kLoadsInFlight; ++i, child = pin_here(child + team.size)) {
        if (child < count) {
          combine(records, first + child * spacing, reduction.list);
        }
      }
    }
    if (team.size > 1) {
      reduction.across_team(min(count, team.size));
    }
  }
};

}  // namespace

extern "C" {

// These two give 1 in the thread that holds the result.
GANTRY_INLINE int32_t __kmpc_nvptx_parallel_reduce_nowait_v2(Ident*, uint64_t /*bytes*/, void* list,
                                                             ShuffleAndCombine shuffle,
                                                             GatherWarps gather) {
  Team team = current_team();
  if (team.size > 1) {
    Reduction{list, shuffle, gather}.across_team(team.size);
  }
  return team.rank == 0 ? 1 : 0;
}

GANTRY_INLINE int32_t __kmpc_nvptx_teams_reduce_nowait_v2(
    Ident*, void* records, int32_t /*record_count*/, uint64_t /*bytes*/, void* list,
    ShuffleAndCombine shuffle, GatherWarps gather, AccessRecord store, AccessRecord /*add_to*/,
    AccessRecord load, AccessRecord combine) {
  TeamsReduction reduction{{list, shuffle, gather}, records, store, load, combine};
  if (is_generic()) {
    return reduction.run({0, 1}) ? 1 : 0;
  }
  // The threads of a converted kernel may share one copy of each variable, so only one works on
  // them. All must then get the same answer, since they go on together.
  bool is_first = thread_in_block() == 0;
  bool has_total = is_converted() && is_first && reduction.run({0, 1});
  form_team_of_whole_block();
  set_nesting_level(1);
  if (is_converted()) {
    has_total = team_broadcast(has_total ? 1 : 0, is_first) != 0;
  } else {
    has_total = reduction.run(outermost_team()) && is_first;
  }
  set_nesting_level(0);
  return has_total ? 1 : 0;
}

// The pass fix-flang-kernels makes flang's code call this instead, from inside the parallel region.
GANTRY_INLINE int32_t __gantry_teams_reduce_in_parallel(
    Ident*, void* records, int32_t /*record_count*/, uint64_t /*bytes*/, void* list,
    ShuffleAndCombine shuffle, GatherWarps gather, AccessRecord store, AccessRecord /*add_to*/,
    AccessRecord load, AccessRecord combine) {
  Team team = current_team();
  TeamsReduction reduction{{list, shuffle, gather}, records, store, load, combine};
  return reduction.run(team) && team.rank == 0 ? 1 : 0;
}

void* __kmpc_reduction_get_fixed_buffer() {
  return reinterpret_cast<void*>(launch_word().buffer());
}

GANTRY_INLINE uint32_t __kmpc_shuffle_int32(uint32_t value, int16_t delta, int16_t width) {
  return shuffle_down(team_lanes(), value, delta, width);
}

GANTRY_INLINE uint64_t __kmpc_shuffle_int64(uint64_t value, int16_t delta, int16_t width) {
  return shuffle_down_wide(team_lanes(), value, delta, width);
}

}  // extern "C"
}  // namespace gantry::device
