// Parallel regions. The link puts these calls round a direct call of each region's body.
#include "device/libc/failure.h"
#include "device/openmp/task_state.h"
#include "device/openmp/team.h"
#include "device/openmp/unfinished_tasks.h"

namespace gantry::device {
namespace {

constexpr int32_t kNoClause = -1;

// Zero for as many as there are.
GANTRY_INLINE inline uint32_t threads_wanted(bool condition, int32_t clause) {
  if (!condition || nesting_level() != 0) {
    return 1;
  }
  const Controls controls = current_controls();
  if (!controls.may_be_active) {
    return 1;
  }
  return clause != kNoClause ? max(clause, 1) : controls.threads;
}

}  // namespace

extern "C" {

// For whichever threads run the code before the region. Gives what __gantry_enter_region takes.
GANTRY_INLINE uint32_t __gantry_region_size(int32_t condition, int32_t clause, int32_t strict) {
  uint32_t wanted = threads_wanted(condition != 0, clause);
  uint32_t size = wanted == 0 ? thread_limit() : min(wanted, thread_limit());
  if (strict != 0 && condition != 0 && size != static_cast<uint32_t>(clause)) {
    fail("a parallel region cannot have the threads that its num_threads(strict) clause asks for");
  }
  return !is_generic() && size == thread_count() ? kWholeBlock : size;
}

// Gives 1 if the caller is to run the body. Either way it then leaves the region.
GANTRY_INLINE uint32_t __gantry_enter_region(uint32_t size) {
  uint32_t outer_level = nesting_level();
  set_nesting_level(outer_level + 1);
  if (outer_level != 0) {
    return 1;
  }
  // Others may still be reading what the region will write.
  if (kernel_mode() == Mode::kConverted) {
    __gantry_aligned_barrier();
  }
  set_team_size(size);
  return size == kWholeBlock || thread_number() < size ? 1 : 0;
}

GANTRY_INLINE void __gantry_leave_region() {
  await_all_tasks();
  end_implicit_task();
  set_nesting_level(nesting_level() - 1);
  if (nesting_level() == 0 && !is_generic()) {
    __gantry_aligned_barrier();
  }
}

}  // extern "C"
}  // namespace gantry::device
