// Routines that copy and fill memory. The asynchronous ones check their arguments at once.
#include <climits>

#include "libomptarget/api/routine.h"
#include "libomptarget/constructs/deferred_work.h"
#include "libomptarget/constructs/user_copies.h"
#include "libomptarget/diagnostics/stop_program.h"
#include "libomptarget/tasks/host_work.h"
#include "runtime/process/runtime_entry.h"

namespace gantry {
namespace {

// An omp_depend_t: its dependences, with their count in the record before them.
using DependObject = const abi::Dependence*;

template <class Work>
Status run_in_order(Routine routine, const Work& work, const OrderTokens& tokens) {
  GANTRY_TRY(tokens.to.wait());
  GANTRY_TRY(tokens.from.wait());
  return observe(routine, work.operation(), [&](Operation* observed) {
    return work.run(observed != nullptr ? &observed->span : nullptr);
  });
}

template <class Work>
int run_now(Routine routine, const Result<Work>& work) {
  return work.ok() ? outcome(routine.name, run_in_order(routine, *work, work->take_tokens()))
                   : outcome(routine.name, work.status());
}

template <class Work>
int run_in_task(Routine routine, Result<Work> work, int count, const DependObject* objects) {
  if (!work.ok()) {
    return outcome(routine.name, work.status());
  }
  std::vector<abi::Dependence> dependences;
  for (int i = 0; i < count; ++i) {
    if (objects == nullptr || objects[i] == nullptr) {
      return outcome(routine.name,
                     error(GANTRY_ERROR_INVALID_ARGUMENT, "depend object {} is null", i));
    }
    dependences.insert(dependences.end(), objects[i], objects[i] + objects[i][-1].address);
  }
  const OrderTokens tokens = work->take_tokens();
  auto may_begin = [tokens] { return tokens.to.is_clear() && tokens.from.is_clear(); };
  // The routine has returned success by then, so nothing else could tell the program.
  spawn_task(dependences, may_begin, [routine, tokens, checked = std::move(*work)] {
    const RuntimeEntry on_worker;
    if (Status ran = run_in_order(routine, checked, tokens); !ran.ok()) {
      stop_program(nullptr, ran.within(routine.name).message());
    }
  });
  return kRoutineSucceeded;
}

}  // namespace

GANTRY_EXPORT int omp_target_memcpy(void* to, const void* from, size_t bytes, size_t to_offset,
                                    size_t from_offset, int to_device, int from_device) noexcept {
  const RuntimeEntry entry;
  const Result<Copy> copy =
      Copy::plain(to, from, bytes, to_offset, from_offset, to_device, from_device);
  if (const std::optional<Status> ran = copy.ok() ? copy->run_behind_deferred() : std::nullopt) {
    return outcome(__func__, *ran);
  }
  DeferredWork::finish();
  return run_now(GANTRY_THIS_ROUTINE, copy);
}

GANTRY_EXPORT int omp_target_memcpy_async(void* to, const void* from, size_t bytes,
                                          size_t to_offset, size_t from_offset, int to_device,
                                          int from_device, int count,
                                          const DependObject* objects) noexcept {
  const RuntimeEntry entry;
  return run_in_task(GANTRY_THIS_ROUTINE,
                     Copy::plain(to, from, bytes, to_offset, from_offset, to_device, from_device),
                     count, objects);
}

// Two null pointers ask how many dimensions it takes.
GANTRY_EXPORT int omp_target_memcpy_rect(void* to, const void* from, size_t element_bytes,
                                         int dimensions, const size_t* volume,
                                         const size_t* to_offsets, const size_t* from_offsets,
                                         const size_t* to_extents, const size_t* from_extents,
                                         int to_device, int from_device) noexcept {
  const RuntimeEntry entry;
  if (to == nullptr && from == nullptr) {
    return INT_MAX;
  }
  return run_now(GANTRY_THIS_ROUTINE,
                 Copy::rectangular(to, from, element_bytes, dimensions, volume, to_offsets,
                                   from_offsets, to_extents, from_extents, to_device, from_device));
}

GANTRY_EXPORT int omp_target_memcpy_rect_async(void* to, const void* from, size_t element_bytes,
                                               int dimensions, const size_t* volume,
                                               const size_t* to_offsets, const size_t* from_offsets,
                                               const size_t* to_extents, const size_t* from_extents,
                                               int to_device, int from_device, int count,
                                               const DependObject* objects) noexcept {
  const RuntimeEntry entry;
  if (to == nullptr && from == nullptr) {
    return INT_MAX;
  }
  return run_in_task(
      GANTRY_THIS_ROUTINE,
      Copy::rectangular(to, from, element_bytes, dimensions, volume, to_offsets, from_offsets,
                        to_extents, from_extents, to_device, from_device),
      count, objects);
}

GANTRY_EXPORT void* omp_target_memset(void* address, int value, size_t bytes, int device) noexcept {
  const RuntimeEntry entry;
  const int result = run_now(GANTRY_THIS_ROUTINE, Fill::of(address, value, bytes, device));
  return result == kRoutineSucceeded ? address : nullptr;
}

GANTRY_EXPORT void* omp_target_memset_async(void* address, int value, size_t bytes, int device,
                                            int count, const DependObject* objects) noexcept {
  const RuntimeEntry entry;
  const int result =
      run_in_task(GANTRY_THIS_ROUTINE, Fill::of(address, value, bytes, device), count, objects);
  return result == kRoutineSucceeded ? address : nullptr;
}

}  // namespace gantry
