// Reductions across a team and across all teams.
//
// The link packs a thread's items into a record of words, and supplies the function that combines
// two records. The order of combining depends only on the launch's shape, so a floating-point
// result is the same on every run. Items that cannot be moved as words take turns instead.
#include "device/openmp/team.h"

namespace gantry::device {
namespace {

using Combine = void (*)(uint32_t* into, uint32_t* other);

// Two levels of this serve all the teams that a large GPU runs at once.
constexpr uint32_t kWideFanIn = 128;
// The rest of the GPU is idle while the last team reads the records, so it waits for several at
// once.
constexpr uint32_t kLoadsInFlight = 4;
// A record of up to this many words can stay in registers.
constexpr uint32_t kBatchWords = 16;
// A larger one is not worth a copy of its combining code for each step across a warp.
constexpr uint32_t kUnrolledWords = 4;
constexpr uint32_t kMaxWarps = 32;
constexpr uint32_t kMaxWarpSize = 64;

GANTRY_UNINITIALIZED GANTRY_PER_BLOCK uint32_t mailboxes[kBatchWords][kMaxWarps];

struct Batch {
  uint32_t first;
  uint32_t length;

  template <class Visit>
  GANTRY_INLINE void for_each_word(Visit visit) const {
#pragma clang loop unroll(full)
    for (uint32_t i = 0; i < kBatchWords; ++i) {
      if (i < length) {
        visit(i, first + i);
      }
    }
  }
};

struct Reduction {
  uint32_t* own;
  uint32_t* other;  // room for a second record
  uint32_t words;
  Combine combine;

  template <class Visit>
  GANTRY_INLINE void for_each_batch(Visit visit) const {
    if (words <= kBatchWords) {
      [[clang::always_inline]] visit(Batch{0, words});
      return;
    }
#pragma clang loop unroll(disable)
    for (uint32_t first = 0; first < words; first += kBatchWords) {
      [[clang::always_inline]] visit(Batch{first, min(words - first, kBatchWords)});
    }
  }

  GANTRY_INLINE void fetch_from_lane_above(uint32_t distance) const {
    LaneMask lanes = team_lanes();
    for_each_batch([&](Batch batch) {
      batch.for_each_word([&](uint32_t, uint32_t word) {
        other[word] = shuffle_down(lanes, own[word], distance, warp_size());
      });
    });
  }

  // Leaves the result of the first `count` lanes in lane 0. All of the team's lanes call it.
  GANTRY_INLINE void across_warp(uint32_t lane, uint32_t count) const {
    if (has_shuffles() && words <= kUnrolledWords && count == warp_size()) {
      across_full_warp(lane);
    } else {
      across_lanes(lane, count);
    }
  }

  GANTRY_INLINE void across_lanes(uint32_t lane, uint32_t count) const {
#pragma clang loop unroll(disable)
    while (count > 1) {
      uint32_t half = divide_up(count, 2U);
      fetch_from_lane_above(half);
      if (lane + half < count) {
        combine(own, other);
      }
      count = half;
    }
  }

  // The same for all the lanes, with no loop. It combines in the same order.
  GANTRY_INLINE void across_full_warp(uint32_t lane) const {
#pragma clang loop unroll(full)
    for (uint32_t half = kMaxWarpSize / 2; half > 0; half /= 2) {
      if (half < warp_size()) {
        fetch_from_lane_above(half);
        if (lane < half) {
          combine(own, other);
        }
      }
    }
  }

  // Each thread whose `box` is below `boxes` sends its record to the thread of that number. The
  // whole team calls it.
  GANTRY_INLINE void send(uint32_t thread, uint32_t box, uint32_t boxes, uint32_t* into) const {
    for_each_batch([&](Batch batch) {
      team_barrier();
      if (box < boxes) {
        batch.for_each_word([&](uint32_t i, uint32_t word) { mailboxes[i][box] = own[word]; });
      }
      team_barrier();
      if (thread < boxes) {
        batch.for_each_word([&](uint32_t i, uint32_t word) { into[word] = mailboxes[i][thread]; });
      }
    });
  }

  // Leaves the result in thread 0. The whole team, of `count` threads, calls it.
  GANTRY_INLINE void across_team(uint32_t count) const {
    uint32_t thread = pin_here(thread_number());
    if (threads_per_warp() == 1) {
      across_lone_lanes(thread, count);
      return;
    }
    uint32_t lane = thread % warp_size();
    uint32_t first_of_warp = thread - lane;
    across_warp(lane, min(count - first_of_warp, warp_size()));
    if (count > warp_size()) {
      uint32_t warps = divide_up(count, warp_size());
      send(thread, lane == 0 ? thread / warp_size() : warps, warps, own);
      if (first_of_warp == 0) {
        across_lanes(lane, warps);
      }
    }
  }

  GANTRY_INLINE void across_lone_lanes(uint32_t thread, uint32_t count) const {
#pragma clang loop unroll(disable)
    while (count > 1) {
      uint32_t half = divide_up(count, 2U);
      send(thread, thread - half, count - half, other);
      if (thread + half < count) {
        combine(own, other);
      }
      count = half;
    }
  }
};

GANTRY_INLINE inline uint32_t* team_records() {
  return reinterpret_cast<uint32_t*>(launch_word().buffer());
}

// For taking turns. The tree's counters lie below it, since one kernel may need both.
GANTRY_INLINE inline uint32_t* teams_lock() {
  return team_records() - 1;
}

// The teams' results meet in a tree. Each team stores its result and counts itself in at its node.
// The last to arrive combines the node's results and carries on upwards, so no team ever waits.
// That is the work of a team's first warp, which needs no barrier for it.
struct TeamsReduction {
  Reduction reduction;

  // Lane 0 holds the team's result. Gives true in the warp that ends up with the total.
  GANTRY_INLINE bool run(Team warp) const {
    uint32_t fan_in = warp.size == 1 ? LaunchWord::kLeastFanIn : kWideFanIn;
    uint32_t* counters = teams_lock();
    uint32_t position = block_in_grid();
    // Results at this level lie `spacing` records apart, each in the first record of its subtree.
    uint32_t spacing = 1;
    for (uint32_t results = grid_blocks(); results > 1; results = divide_up(results, fan_in)) {
      uint32_t node = position / fan_in;
      uint32_t children = min(fan_in, results - node * fan_in);
      counters -= divide_up(results, fan_in);
      bool is_last = warp.rank == 0 && arrive(position * spacing, counters + node, children);
      if (warp.size > 1) {
        sync_lanes(team_lanes());
        is_last = ballot(team_lanes(), is_last) != 0;
      }
      if (!is_last) {
        return false;
      }
      collect(warp, node * fan_in * spacing, spacing, children);
      position = node;
      spacing *= fan_in;
    }
    return true;
  }

  GANTRY_INLINE uint32_t* record(uint32_t number) const {
    return team_records() + uint64_t{number} * reduction.words;
  }

  GANTRY_INLINE void copy(uint32_t* to, const uint32_t* from) const {
    __builtin_memcpy(to, from, reduction.words * sizeof *to);
  }

  GANTRY_INLINE bool arrive(uint32_t number, uint32_t* counter, uint32_t children) const {
    copy(record(number), reduction.own);
    if (count_in(counter) != children - 1) {
      return false;
    }
    atomic_store<Scope::kDevice>(counter, 0U);
    return true;
  }

  GANTRY_INLINE void collect(Team warp, uint32_t first, uint32_t spacing, uint32_t count) const {
    if (warp.rank < count) {
      copy(reduction.own, record(first + warp.rank * spacing));
    }
    // Without pin_here the optimiser computes every load's address ahead, which costs the kernel
    // registers.
#pragma clang loop unroll(disable)
    for (uint32_t child = warp.rank + warp.size; child < count;) {
#pragma clang loop unroll(full)
      for (uint32_t i = 0; i < kLoadsInFlight; ++i, child = pin_here(child + warp.size)) {
        if (child < count) {
          reduction.combine(reduction.own, record(first + child * spacing));
        }
      }
    }
    if (warp.size > 1) {
      reduction.across_warp(warp.rank, min(count, warp.size));
    }
  }
};

}  // namespace

extern "C" {

GANTRY_INLINE Total __gantry_reduce_threads(uint32_t* own, uint32_t* other, uint32_t words,
                                            Combine combine) {
  Team team = current_team();
  if (team.size > 1) {
    Reduction{own, other, words, combine}.across_team(team.size);
  }
  return team.rank == 0 ? Total::kHere : Total::kElsewhere;
}

GANTRY_INLINE Total __gantry_reduce_teams(uint32_t* own, uint32_t* other, uint32_t words,
                                          Combine combine) {
  const Reduction reduction{own, other, words, combine};
  const Mode mode = kernel_mode();
  const bool whole_block_is_here = mode == Mode::kConverted || mode == Mode::kSpmd;
  if (whole_block_is_here) {
    set_nesting_level(1);
    set_team_size(kWholeBlock);
    if (mode == Mode::kSpmd) {
      reduction.across_team(thread_count());
    }
  }
  const Team team = current_team();
  const Team warp = {team.rank, min(team.size, threads_per_warp())};
  bool has_total = team.rank < warp.size && TeamsReduction{reduction}.run(warp);
  if (mode == Mode::kConverted) {
    has_total = team_broadcast(has_total ? 1 : 0, team.rank == 0) != 0;
  }
  set_nesting_level(0);
  if (has_total && team.rank == 0) {
    return Total::kHere;
  }
  return has_total && mode == Mode::kConverted ? Total::kInStep : Total::kElsewhere;
}

// The link calls this where a thread has got a total, so as to know that code after optimising it.
GANTRY_INLINE void __gantry_has_total() {}

// ---- Taking turns: each thread, or team, combines its own copy straight into the variable ----

GANTRY_INLINE uint32_t __gantry_is_threads_turn(uint32_t turn) {
  return current_team().rank == turn ? 1 : 0;
}

// Gives 1 if there is another turn.
GANTRY_INLINE uint32_t __gantry_end_threads_turn(uint32_t turn) {
  team_barrier();
  return turn + 1 < current_team().size ? 1 : 0;
}

// Gives 1 to the thread that is to combine the team's copy, and then to end the turn.
GANTRY_INLINE uint32_t __gantry_begin_teams_turn() {
  if (current_team().rank != 0) {
    return 0;
  }
  while (atomic_compare_swap<Scope::kDevice>(teams_lock(), 0U, 1U) != 0) {
    pause();
  }
  fence(Scope::kDevice);
  return 1;
}

GANTRY_INLINE void __gantry_end_teams_turn() {
  fence(Scope::kDevice);
  atomic_store<Scope::kDevice>(teams_lock(), 0U);
}

}  // extern "C"
}  // namespace gantry::device
