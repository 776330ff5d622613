// Rewrites the jobs that flang's driver plans. Gantry's plugin reads each source once, for the
// host, and compiles what that leaves for each device, whose code stays unoptimised bitcode until
// the link. Nothing here touches files or the environment.
#pragma once

#include "compiler/driver/toolchain.h"

namespace gantry::cc {

struct DriverPlan {
  std::vector<Arguments> jobs;
  std::string messages;
};

// `listing` is what a driver writes under -###.
DriverPlan read_plan(std::string_view listing);
// As in that listing, or in a response file.
std::string quote_argument(std::string_view argument);

std::vector<Arguments> adapt_for_devices(std::vector<Arguments> jobs, const Request& request,
                                         const Toolchain& toolchain);

}  // namespace gantry::cc
