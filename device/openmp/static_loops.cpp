// Loops whose iterations each thread, or each team, can work out for itself.
//
// Compiled code runs the chunk from *lower to *upper, then adds *stride to both, until it passes
// the loop's end. The link makes those additions stop at the limit of the loop's type.
#include "device/openmp/loops.h"
#include "device/openmp/task_state.h"

namespace gantry::device {
namespace {

GANTRY_INLINE inline bool slices_loop() {
  return may_run_on_cpu() && launch_word().slices_loop();
}

// What the caller's team has of a kAcrossTeams loop that ends with iteration `last`.
GANTRY_INLINE inline Slice<uint64_t> slice_of_team(uint64_t last) {
  return slices_loop() ? even_slice(last + 1, {block_in_grid(), grid_blocks()})
                       : Slice<uint64_t>{0, last + 1};
}

template <class T>
struct StaticLoop {
  using Count = __make_unsigned(T);

  int32_t* is_last;
  T* lower;
  T* upper;
  T* stride;

  Count count() const { return static_cast<Count>(*upper) - *lower + 1; }

  GANTRY_INLINE void take_only(Slice<Count> slice) const {
    Count total = count();
    *is_last = slice.length != 0 && slice.first + slice.length == total;
    *stride = total - slice.first;
    *lower = static_cast<Count>(*lower) + slice.first;
    *upper = static_cast<Count>(*lower) + slice.length - 1;
  }

  // A 64-bit loop that came near its limit would run for years.
  GANTRY_INLINE static T at_most_the_limit(uint64_t value) {
    constexpr Count kLimit = ~Count{0} >> (__is_signed(T) ? 1 : 0);
    return sizeof(T) < sizeof value ? min<uint64_t>(value, kLimit) : value;
  }

  GANTRY_INLINE void take_round_robin(T wanted, uint64_t rank, uint64_t size) const {
    Count chunk = wanted <= 1 ? 1 : wanted;
    if (sizeof(T) == sizeof(uint64_t) && chunk > UINT32_MAX) {
      chunk = min(chunk, count());
    }
    uint64_t first = static_cast<Count>(*lower) + chunk * rank;
    *is_last = (count() - 1) / chunk % size == rank;
    *stride = at_most_the_limit(chunk * size);
    *lower = at_most_the_limit(first);
    *upper = at_most_the_limit(first + chunk - 1);
  }

  GANTRY_INLINE void take_across_teams(T chunk, Team team) const {
    take_round_robin(chunk, uint64_t{block_in_grid()} * team.size + team.rank,
                     uint64_t{grid_blocks()} * team.size);
  }

  GANTRY_INLINE void share(int32_t schedule, T chunk, Team team) const {
    schedule &= kWithoutModifiers;
    if (schedule == kStaticBlocked || schedule == kDistributeBlocked) {
      take_only(even_slice(count(), team));
    } else {
      take_round_robin(chunk, team.rank, team.size);
    }
  }

  GANTRY_INLINE void share_among_threads(int32_t schedule, T chunk) const {
    Team team = loop_team();
    if (schedule == kAcrossTeams && slices_loop()) {
      take_round_robin(chunk, team.rank, team.size);
    } else if (schedule == kAcrossTeams) {
      take_across_teams(chunk, team);
    } else if (any_task_states() && team.rank >= team.size) {
      take_only({count(), 0});
    } else {
      share(schedule, chunk, team);
    }
  }

  GANTRY_INLINE void share_among_teams(int32_t schedule, T chunk) const {
    if (kernel_mode() == Mode::kSpmd && slices_loop() && chunk != 0) {
      take_only(even_slice(count(), {block_in_grid() * thread_count() + thread_number(),
                                     grid_blocks() * thread_count()}));
    } else if (kernel_mode() == Mode::kSpmd) {
      take_across_teams(chunk, {thread_number(), thread_count()});
    } else {
      share(schedule, chunk, {block_in_grid(), grid_blocks()});
    }
  }
};

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define GANTRY_STATIC_LOOP(suffix, T)                                                             \
  GANTRY_INLINE void __kmpc_for_static_init_##suffix(Ident*, int32_t, int32_t schedule,           \
                                                     int32_t* is_last, T* lower, T* upper,        \
                                                     T* stride, T /*step*/, T chunk) {            \
    StaticLoop<T>{is_last, lower, upper, stride}.share_among_threads(schedule, chunk);            \
  }                                                                                               \
  GANTRY_INLINE void __kmpc_distribute_static_init_##suffix(Ident*, int32_t, int32_t schedule,    \
                                                            int32_t* is_last, T* lower, T* upper, \
                                                            T* stride, T /*step*/, T chunk) {     \
    StaticLoop<T>{is_last, lower, upper, stride}.share_among_teams(schedule, chunk);              \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

GANTRY_STATIC_LOOP(4, int32_t)
GANTRY_STATIC_LOOP(4u, uint32_t)
GANTRY_STATIC_LOOP(8, int64_t)
GANTRY_STATIC_LOOP(8u, uint64_t)

// Whether the caller's team runs iteration `last` of a kAcrossTeams loop, in a region of that size.
GANTRY_INLINE uint32_t __gantry_team_runs(uint64_t last, uint32_t size) {
  if (slices_loop()) {
    return block_in_grid() == min<uint64_t>(last, grid_blocks() - 1);
  }
  return last / (size == kWholeBlock ? thread_count() : size) % grid_blocks() == block_in_grid();
}

// The bounds between which its threads share that loop.
GANTRY_INLINE uint64_t __gantry_team_lower(uint64_t last) {
  return slice_of_team(last).first;
}

GANTRY_INLINE uint64_t __gantry_team_upper(uint64_t last) {
  return slice_of_team(last).first + slice_of_team(last).length - 1;
}

GANTRY_INLINE void __kmpc_for_static_fini(Ident*, int32_t) {}
GANTRY_INLINE void __kmpc_distribute_static_fini(Ident*, int32_t) {}

}  // extern "C"
}  // namespace gantry::device
