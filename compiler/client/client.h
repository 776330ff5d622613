// Run-time compilation, as a user's process sees it. Any thread may call anything here.
//
// The work is done by gantry-rtc, which runs clang in turn. So the process loads no compiler and no
// temporary file, and the tools wait for their own children whatever it does with SIGCHLD.
#pragma once

#include "compiler/client/compilation.h"

namespace gantry::compiler {

// gantry-rtc is sought in `tool_folder`, and then on PATH.
Result<Compilation> compile(const Request& request, const std::string& tool_folder);

}  // namespace gantry::compiler
