// Loops whose threads ask for one chunk at a time: dynamic, guided, runtime and ordered ones.
#include "device/openmp/loops.h"
#include "device/openmp/task_state.h"

namespace gantry::device {
namespace {

// Of a dynamic loop, the first iteration that no thread has claimed.
GANTRY_UNINITIALIZED GANTRY_PER_BLOCK uint64_t next_iteration;
// Of an ordered loop, the first that has not finished.
GANTRY_UNINITIALIZED GANTRY_PER_BLOCK uint64_t next_ordered;

void choose_schedule(DispatchedLoop& loop, int32_t code, int64_t chunk) {
  code &= kWithoutModifiers;
  loop.ordered = code >= kStaticChunked + kOrderedOffset && code <= kAutomatic + kOrderedOffset;
  loop.chunk = max<int64_t>(chunk, 1);
  loop.schedule = Schedule::kStatic;
  switch (loop.ordered ? code - kOrderedOffset : code) {
    case kStaticBlocked:
      loop.chunk = 0;
      break;
    case kDynamicChunked:
      loop.schedule = Schedule::kDynamic;
      break;
    case kGuidedChunked:
    case kGuidedSimd:
      loop.schedule = Schedule::kGuided;
      break;
    case kFromControls:
    case kFromControlsSimd: {
      Controls controls = current_controls();
      loop.schedule = controls.schedule == Schedule::kAuto ? Schedule::kStatic : controls.schedule;
      loop.chunk = controls.chunk;
      break;
    }
    default:
      break;
  }
}

[[gnu::noinline]] void start_loop(DispatchedLoop& loop, int32_t code, uint64_t lower,
                                  uint64_t count, int64_t chunk) {
  loop = {.lower = lower, .count = count};
  choose_schedule(loop, code, chunk);
  loop.chunk = min(loop.chunk, count);

  Team team = current_team();
  if (team.size == 1) {
    // The block's counters belong to the outermost team.
    loop.schedule = Schedule::kStatic;
    loop.chunk = 0;
    loop.ordered = false;
  } else if (loop.ordered || loop.schedule != Schedule::kStatic) {
    // After a nowait loop, others may still be using the counters.
    team_barrier();
    if (team.rank == 0) {
      next_iteration = 0;
      next_ordered = 0;
    }
    team_barrier();
  }
}

Slice<uint64_t> claim_static(const DispatchedLoop& loop, Team team) {
  if (loop.chunk == 0) {
    return loop.has_claimed ? Slice<uint64_t>{loop.count, 0} : even_slice(loop.count, team);
  }
  return {loop.has_claimed ? loop.end + loop.chunk * (team.size - 1) : loop.chunk * team.rank,
          loop.chunk};
}

Slice<uint64_t> claim_guided(const DispatchedLoop& loop, Team team) {
  uint64_t first = atomic_load<Scope::kBlock>(&next_iteration);
  while (first < loop.count) {
    uint64_t length = max(loop.chunk, (loop.count - first) / team.size);
    uint64_t found = atomic_compare_swap<Scope::kBlock>(&next_iteration, first, first + length);
    if (found == first) {
      return {first, length};
    }
    first = found;
  }
  return {loop.count, 0};
}

bool claim_chunk(DispatchedLoop& loop) {
  Team team = loop_team();
  if (team.rank >= team.size || loop.count == 0) {
    return false;
  }
  Slice<uint64_t> slice{};
  if (loop.schedule == Schedule::kDynamic) {
    slice = {atomic_add<Scope::kBlock>(&next_iteration, loop.chunk), loop.chunk};
  } else if (loop.schedule == Schedule::kGuided) {
    slice = claim_guided(loop, team);
  } else {
    slice = claim_static(loop, team);
  }
  loop.has_claimed = true;
  loop.first = slice.first;
  loop.end = min(slice.first + slice.length, loop.count);
  return loop.first < loop.end;
}

bool is_next_in_order(const DispatchedLoop& loop) {
  return atomic_load<Scope::kBlock>(&next_ordered) == loop.first;
}

void wait_for_earlier_iterations(const DispatchedLoop& loop) {
  while (!is_next_in_order(loop)) {
    pause();
  }
  fence(Scope::kBlock);
}

template <class T>
[[gnu::noinline]] int32_t next_chunk(int32_t* is_last, T* lower, T* upper, T* stride) {
  DispatchedLoop& loop = existing_task_state()->loop;
  if (!loop.waits_for_earlier && !claim_chunk(loop)) {
    return 0;
  }
  *stride = 1;
  // In lockstep, a lane that spun for an earlier iteration would block the lane that runs it. So it
  // gets empty chunks, which bring it back here. The optimiser would make a spin loop of that if
  // this were inlined, or if it had no operation in which lanes meet.
  loop.waits_for_earlier = threads_run_in_lockstep() && loop.ordered && !is_next_in_order(loop);
  if (loop.waits_for_earlier) {
    pause();
    sync_lanes(active_lanes());
    *lower = 1;
    *upper = 0;
    return 1;
  }
  *is_last = loop.end == loop.count;
  *lower = loop.lower + loop.first;
  *upper = loop.lower + loop.end - 1;
  return 1;
}

// Called for every iteration of an ordered loop, whether or not it ran an ordered region.
[[gnu::noinline]] void end_ordered_iteration() {
  DispatchedLoop& loop = existing_task_state()->loop;
  if (loop.ordered) {
    wait_for_earlier_iterations(loop);
    atomic_store<Scope::kBlock>(&next_ordered, ++loop.first);
  }
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define GANTRY_DISPATCHED_LOOP(suffix, T)                                                      \
  GANTRY_INLINE void __kmpc_dispatch_init_##suffix(Ident*, int32_t, int32_t schedule, T lower, \
                                                   T upper, T /*step*/, T chunk) {             \
    uint64_t count = upper < lower ? 0 : static_cast<uint64_t>(upper) - lower + 1;             \
    start_loop(own_task_state().loop, schedule, lower, count, chunk);                          \
  }                                                                                            \
  int32_t __kmpc_dispatch_next_##suffix(Ident*, int32_t, int32_t* is_last, T* lower, T* upper, \
                                        T* stride) {                                           \
    return next_chunk(is_last, lower, upper, stride);                                          \
  }                                                                                            \
  void __kmpc_dispatch_fini_##suffix(Ident*, int32_t) {                                        \
    end_ordered_iteration();                                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

GANTRY_DISPATCHED_LOOP(4, int32_t)
GANTRY_DISPATCHED_LOOP(4u, uint32_t)
GANTRY_DISPATCHED_LOOP(8, int64_t)
GANTRY_DISPATCHED_LOOP(8u, uint64_t)

void __kmpc_dispatch_deinit(Ident*, int32_t) {}

void __kmpc_ordered(Ident*, int32_t) {
  const TaskState* state = existing_task_state();
  if (state != nullptr && state->loop.ordered) {
    wait_for_earlier_iterations(state->loop);
  }
}

// The next iteration is released by __kmpc_dispatch_fini, when this one ends.
void __kmpc_end_ordered(Ident*, int32_t) {}

}  // extern "C"
}  // namespace gantry::device
