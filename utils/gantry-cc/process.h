// Runs other programs, with each argument passed as it is and no shell in between.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "support/status.h"
#include "utils/gantry-cc/request.h"

namespace gantry::cc {

// `name` itself if it has a slash, and otherwise its first match on PATH.
std::optional<std::filesystem::path> find_program(const std::string& name);

// Replaces this process, so it returns only a failure.
Status become(const Arguments& command);

// Gives the exit status as a shell would report it.
Result<int> run(const Arguments& command);

// Gives the standard output of a command that succeeds. Its standard error is dropped.
Result<std::string> output_of(const Arguments& command);

}  // namespace gantry::cc
