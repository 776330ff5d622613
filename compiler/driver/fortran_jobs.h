// Rewrites the jobs that flang's driver plans, so that code for GPUs is mended and stays bitcode
// until the link. flang has no options for either. It touches neither files nor the environment.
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

std::vector<Arguments> adapt_for_gpus(std::vector<Arguments> jobs, const Toolchain& toolchain);

}  // namespace gantry::cc
