// Where a construct was met, among the `nowait` constructs of the process.
//
// The compiler names a pointer to attach by its address, and under `nowait` that may be a local
// which is gone. What a later construct maps at that address is another variable, and must be left
// alone.
//
// Any thread may call anything here.
#pragma once

#include <atomic>
#include <cstdint>

#include "libomptarget/abi/libomp.h"

namespace gantry {

// By default it is that of a construct which runs where it is met.
class Encounter {
 public:
  static Encounter of_deferred_construct() {
    Encounter encounter;
    encounter.order_ = ++deferred_so_far_;
    encounter.is_in_task_ = abi::omp_in_explicit_task() != 0;
    return encounter;
  }

  // Its position among the deferred constructs, which the mappings that it makes remember. Within
  // an explicit task it is zero, and so before them all: an earlier construct may depend on that
  // task, and mean the very data that it maps.
  uint64_t stamp() const {
    if (order_ != 0) {
      return is_in_task_ ? 0 : order_;
    }
    const uint64_t deferred = deferred_so_far_.load(std::memory_order_relaxed);
    return deferred == 0 || abi::omp_in_explicit_task() != 0 ? 0 : deferred + 1;
  }

  bool precedes(uint64_t stamp) const { return order_ != 0 && order_ < stamp; }

 private:
  static inline constinit std::atomic<uint64_t> deferred_so_far_ = 0;

  uint64_t order_ = 0;
  bool is_in_task_ = false;
};

}  // namespace gantry
