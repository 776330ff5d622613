// Runs a command for flang, job by job.
#pragma once

#include "compiler/driver/toolchain.h"

namespace gantry::cc {

// Gives the exit status of the job that failed, or zero.
Result<int> run_flang(const Arguments& command, const Request& request, const Toolchain& toolchain);

}  // namespace gantry::cc
