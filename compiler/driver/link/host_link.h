// Runs a link through LLVM's linker wrapper, with what has to be done to files before and after.
#pragma once

#include "compiler/driver/linker_wrapper.h"

namespace gantry::cc {

// The shared libraries that a linker's arguments name.
Arguments shared_libraries(const Arguments& arguments);

// Gives the exit status.
Result<int> run_link(WrappedLink link);

}  // namespace gantry::cc
