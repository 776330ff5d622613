// Loops whose iterations each thread, or each team, can work out for itself.
//
// Compiled code runs the chunk from *lower to *upper, then adds *stride to both, until it passes
// the loop's end.
#include "device/openmp/loops.h"
#include "device/openmp/task_state.h"

namespace gantry::device {
namespace {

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

  GANTRY_INLINE void take_round_robin(Count chunk, Team team) const {
    *is_last = (count() - 1) / chunk % team.size == team.rank;
    *stride = chunk * team.size;
    *lower = static_cast<Count>(*lower) + chunk * team.rank;
    *upper = static_cast<Count>(*lower) + chunk - 1;
  }

  // The iterations in that many chunks, or the most that a Count holds.
  GANTRY_INLINE static Count span_of(Count chunk, Count chunks) {
    Count span = 0;
    return __builtin_mul_overflow(chunk, chunks, &span) ? ~Count{0} : span;
  }

  // `must_interleave`: compiled code may ignore *upper, and run one iteration for each stride.
  GANTRY_INLINE void take_chunks(Count chunk, Team team, bool must_interleave) const {
    constexpr Count kLargest = ~Count{0} >> (__is_signed(T) ? 1 : 0);
    Count step = span_of(chunk, team.size);
    // Compiled code steps past the end, which must not leave the range of T.
    bool has_room_to_step = step < kLargest - *upper;
    // In code that must interleave, a signed index that overflows ends the loop, as it should.
    // NOLINTNEXTLINE(bugprone-branch-clone): the usual case is decided before the costlier tests.
    if ((must_interleave && __is_signed(T)) || has_room_to_step) [[likely]] {
      take_round_robin(chunk, team);
    } else if (step >= count()) {
      Count first = min(span_of(chunk, team.rank), count());
      take_only({first, min<Count>(chunk, count() - first)});
    } else if (must_interleave || sizeof(T) > sizeof(uint32_t)) {
      // A 64-bit loop that gets here would run for years, and the division below would cost every
      // collapsed loop registers.
      take_round_robin(chunk, team);
    } else {
      // No stride both keeps the schedule and ends the loop.
      take_only(even_slice(count(), team));
    }
  }

  GANTRY_INLINE void share(int32_t schedule, T chunk, Team team) const {
    schedule &= kWithoutModifiers;
    if (schedule == kStaticBlocked || schedule == kDistributeBlocked) {
      take_only(even_slice(count(), team));
    } else {
      bool must_interleave = schedule != kDistributeChunked && chunk == 1;
      take_chunks(max<T>(chunk, 1), team, must_interleave);
    }
  }

  GANTRY_INLINE void share_among_threads(int32_t schedule, T chunk) const {
    Team team = loop_team();
    if (any_task_states() && team.rank >= team.size) {
      take_only({count(), 0});
    } else {
      share(schedule, chunk, team);
    }
  }

  GANTRY_INLINE void share_among_teams(int32_t schedule, T chunk) const {
    T last = *upper;
    share(schedule, chunk, {block_in_grid(), grid_blocks()});
    // In an SPMD kernel each thread has its own copy of the team's lastprivate variables. Only that
    // of the thread which runs the last iteration, by the default schedule, may be written back.
    if (!is_generic() && !is_converted() && *is_last != 0) {
      Count place_in_chunk = (static_cast<Count>(last) - *lower) % static_cast<Count>(*stride);
      *is_last = place_in_chunk % block_threads() == thread_in_block();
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

void __kmpc_for_static_fini(Ident*, int32_t) {}
void __kmpc_distribute_static_fini(Ident*, int32_t) {}

}  // extern "C"
}  // namespace gantry::device
