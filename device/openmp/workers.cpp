#include "device/openmp/workers.h"

#include "device/openmp/team.h"

namespace gantry::device {
namespace {

GANTRY_UNINITIALIZED GANTRY_PER_BLOCK uint32_t next_region;

}  // namespace

extern "C" {

// ---- The main thread ----

GANTRY_INLINE uint32_t __gantry_has_workers() {
  return is_generic() && nesting_level() == 0 ? 1 : 0;
}

GANTRY_INLINE void __gantry_run_on_workers(uint32_t region) {
  next_region = region;
  block_barrier();
  block_barrier();
}

// ---- The workers ----

GANTRY_INLINE uint32_t __gantry_await_work() {
  block_barrier();
  return next_region;
}

GANTRY_INLINE void __gantry_end_work() {
  block_barrier();
}

}  // extern "C"

GANTRY_INLINE void dismiss_workers() {
  next_region = kNoMoreRegions;
  block_barrier();
}

}  // namespace gantry::device
