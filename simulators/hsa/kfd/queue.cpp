#include "simulators/hsa/kfd/queue.h"

#include "simulators/hsa/aql.h"

namespace gantry::sim::hsa::kfd {

bool Queue::step() {
  if (is_suspended || is_halted_ || gpu_.is_evicted) {
    return false;
  }
  try {
    return advance();
  } catch (const Fault& fault) {
    announce(fault);
    is_halted_ = true;
    raise(fault.kind);
    if (fault.kind == Fault::Kind::kPageFault) {
      gpu_.is_evicted = true;
      gpu_.events.report({.failure = {.NotPresent = 1},
                          .va = fault.address - fault.address % kPageBytes,
                          .gpu_id = kFirstGpuId + gpu_.index});
    }
    return true;
  }
}

}  // namespace gantry::sim::hsa::kfd
