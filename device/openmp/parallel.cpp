// Parallel regions.
#include "device/libc/failure.h"
#include "device/openmp/task_state.h"
#include "device/openmp/team.h"
#include "device/openmp/workers.h"

namespace gantry::device {
namespace {

constexpr int32_t kNoClause = -1;
constexpr uint64_t kMaxArguments = 128;

struct Region {
  void* body;     // takes two pointers to thread numbers, then each argument by itself
  void* wrapper;  // what a worker calls
  void** arguments;
  uint64_t count;
};

template <class T, T... kValues>
struct Sequence {};

template <uint64_t>
using Argument = void*;

// `square ^ (kCount * kCount)` is zero, which the optimiser learns only when it has inlined this
// into one region's caller. If it could see the bodies any sooner it would copy all of a program's
// into this function, and one nested region would make the whole of it recursive.
template <uint64_t... kIndex>
GANTRY_INLINE inline void call_with(Sequence<uint64_t, kIndex...>, Region region, uint64_t square,
                                    int32_t* thread) {
  using Body = void (*)(int32_t*, int32_t*, Argument<kIndex>...);
  constexpr uint64_t kCount = sizeof...(kIndex);
  char* body = static_cast<char*>(region.body) + (square ^ (kCount * kCount));
  reinterpret_cast<Body>(body)(thread, thread, region.arguments[kIndex]...);
}

// A GPU has no call with a variable number of arguments, so there is one for each number from
// kFirst to kLast. Inlining leaves only the right one.
template <uint64_t kFirst, uint64_t kLast>
GANTRY_INLINE inline void call_body(Region region, uint64_t square, int32_t* thread) {
  constexpr uint64_t kMiddle = (kFirst + kLast) / 2;
  if constexpr (kFirst == kLast) {
    call_with(__make_integer_seq<Sequence, uint64_t, kFirst>{}, region, square, thread);
  } else if (region.count <= kMiddle) {
    call_body<kFirst, kMiddle>(region, square, thread);
  } else {
    call_body<kMiddle + 1, kLast>(region, square, thread);
  }
}

GANTRY_INLINE inline void run_implicit_task(Region region, uint32_t outer_level) {
  if (region.count > kMaxArguments) {
    fail("a parallel region uses more than 128 variables from outside it; put some in a struct");
  }
  int32_t thread = thread_in_block();
  set_nesting_level(outer_level + 1);
  call_body<0, kMaxArguments>(region, region.count * region.count, &thread);
  end_implicit_task();
  set_nesting_level(outer_level);
}

// Zero for as many as there are.
GANTRY_INLINE inline uint32_t threads_wanted(bool condition, int32_t clause) {
  if (!condition) {
    return 1;
  }
  const TaskState* state = inherited_task_state();
  if (state != nullptr && (state->hidden_from_optimizer || !state->controls.may_be_active)) {
    return 1;
  }
  if (clause != kNoClause) {
    return max(clause, 1);
  }
  return state != nullptr ? state->controls.threads : 0;
}

GANTRY_INLINE inline void fork(Region region, bool condition, int32_t clause, bool strict) {
  // The optimiser misses regions inside some tasks, and those always have a state.
  uint32_t level = may_nest() || any_task_states() ? nesting_level() : 0;
  uint32_t wanted = level == 0 ? threads_wanted(condition, clause) : 1;
  uint32_t size = wanted == 0 ? thread_limit() : min(wanted, thread_limit());
  if (strict && condition && size != static_cast<uint32_t>(clause)) {
    fail("a parallel region cannot have the threads that its num_threads(strict) clause asks for");
  }

  // All cases share one call of the body, so that it is inlined once.
  bool whole_block_is_here = level == 0 && !is_generic();
  if (whole_block_is_here) {
    bool narrow = wanted != 0 && size != block_threads();
    if (narrow) {
      form_team(size);
    } else {
      form_team_of_whole_block();
    }
    // In a converted kernel, others may still be reading what the region will write.
    if (narrow || is_converted()) {
      aligned_block_barrier();
    }
  } else if (level == 0) {
    form_team(size);
    if (size > 1) {
      run_on_workers(region.wrapper, region.arguments, region.count);
      return;
    }
  }
  if (!whole_block_is_here || wanted == 0 || thread_in_block() < size) {
    run_implicit_task(region, level);
  }
  if (whole_block_is_here) {
    aligned_block_barrier();
  }
}

}  // namespace

extern "C" {

#if __clang_major__ >= 22
GANTRY_INLINE void __kmpc_parallel_60(Ident*, int32_t, int32_t condition, int32_t threads,
                                      int32_t /*binding*/, void* body, void* wrapper,
                                      void** arguments, uint64_t count, int32_t strict) {
  fork({body, wrapper, arguments, count}, condition != 0, threads, strict != 0);
}
#else
GANTRY_INLINE void __kmpc_parallel_51(Ident*, int32_t, int32_t condition, int32_t threads,
                                      int32_t /*binding*/, void* body, void* wrapper,
                                      void** arguments, uint64_t count) {
  fork({body, wrapper, arguments, count}, condition != 0, threads, false);
}
#endif

}  // extern "C"
}  // namespace gantry::device
