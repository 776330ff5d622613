// One whole compilation: from the cache if it can be, and otherwise step by step.
#pragma once

#include "compiler/client/compilation.h"
#include "support/settings.h"

namespace gantry::rtc {

// GANTRY_ERROR_COMPILATION, with the diagnostics, if the source is at fault.
Result<compiler::Compilation> compile(const compiler::Request& request, const Settings& settings);

}  // namespace gantry::rtc
