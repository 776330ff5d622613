// Rewrites the jobs that flang's driver plans, so that device code passes through gantry-link after
// the front end, and stays unoptimised bitcode until the link. flang has no options for either.
// Nothing here touches files or the environment.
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

std::vector<Arguments> adapt_for_devices(std::vector<Arguments> jobs, const Toolchain& toolchain);

}  // namespace gantry::cc
