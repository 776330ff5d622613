// What one launch took of its device, and what its construct could have done better.
//
// The advice follows from the kernel's needs, the device's limits and the shape that Gantry would
// have chosen without a clause, and from no time. Any thread may call anything here.
#pragma once

#include <string>
#include <vector>

#include "plugins-nextgen/common/launch/launch.h"

namespace gantry {

struct LaunchFacts {
  // `request` is that of a target region, and null for a launch that chose its own grid.
  static LaunchFacts of(const Launch& launch, DeviceHandle& device, const LaunchRequest* request);

  gantry_kernel_attributes attributes{};
  // These are empty where a kernel makes its own teams, or the plugin cannot tell.
  std::optional<LaunchShape> shape;
  std::optional<uint32_t> occupancy;  // the percentage of a compute unit's threads that fit
  // Each is the rest of a sentence that starts with the kernel's name.
  std::vector<std::string> advice;
};

}  // namespace gantry
