// Starts a program on AMD's own runtime, over the emulated driver.
#pragma once

#include <filesystem>

#include "simulators/hsa/platform.h"

namespace gantry::sim {

// `choice` is the value of --rocr, or empty. `folder` holds the AMD simulator's libraries.
Status prepare_vendor_runtime(const hsa::Platform& platform, std::string_view choice,
                              const std::filesystem::path& folder);

}  // namespace gantry::sim
