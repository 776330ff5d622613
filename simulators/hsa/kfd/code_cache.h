// A GPU's instruction cache: the code that it has decoded. The driver's lock guards it.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "simulators/hsa/isa/code.h"
#include "simulators/hsa/kfd/memory.h"

namespace gantry::sim::hsa::kfd {

class CodeCache {
 public:
  // The code round a kernel's descriptor, which lies in `region`. Its bytes are a copy, so it
  // stays as it was until the cache is invalidated, as on hardware.
  std::shared_ptr<Code> find(const Chip& chip, const Region& region, uint64_t descriptor);
  void invalidate() { images_.clear(); }

 private:
  struct Image;

  std::map<uint64_t, std::shared_ptr<Image>> images_;  // by their last address
};

}  // namespace gantry::sim::hsa::kfd
