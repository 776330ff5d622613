// From SPIR-V to an object file for this CPU. Any thread may call these, without the machine's
// lock.
#pragma once

#include <string>
#include <string_view>

#include "support/status.h"

namespace gantry::sim::ze {

// Runs Khronos's llvm-spirv and then our translator, unless the user's cache holds the result.
// A failure's message is the build log.
Result<std::string> translate(std::string_view spirv);

// Differs whenever translations, or what they expect of the driver, may differ.
uint64_t translator_identity();

}  // namespace gantry::sim::ze
