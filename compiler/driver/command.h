// Turns a request into the compiler's command line. It touches neither files nor the environment.
#pragma once

#include <string>
#include <vector>

#include "compiler/driver/request.h"
#include "compiler/driver/toolchain.h"
#include "support/status.h"

namespace gantry::cc {

struct Command {
  Arguments arguments;
  // To be shown if the command fails. Most programs link without a maths library, so its absence
  // is worth a word only then.
  std::vector<std::string> failure_notes;
};

// The caller has already added any native targets to `request`.
Result<Command> build_command(const Request& request, const Toolchain& toolchain);

// The text of the compiler's file for `clang --config=`: the same options, for any target.
Result<std::string> configuration_file(const Compiler& compiler);

}  // namespace gantry::cc
