// How Gantry's tools find and run other programs, which inherit all that they would from a shell.
//
// It is for a tool's one thread, and never for a user's process: it changes the environment, and
// needs <filesystem>.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "support/system/child.h"

namespace gantry {

// The folder that holds libomptarget.so and gantry/, for a tool in the bin/ beside it.
std::filesystem::path own_library_dir();
// For the programs that this process starts. `variable` is a list with colons.
Status prepend_to_path(const char* variable, const std::filesystem::path& folder);

// `name` itself if it has a slash, and otherwise its first match on PATH.
std::optional<std::filesystem::path> find_program(const std::string& name);

// Gives the exit status as a shell would report it.
Result<int> run_program(const Arguments& command);

struct Finished {
  int status;
  std::string text;
};
// Also gives what it wrote to standard error.
Result<Finished> run_keeping_errors(const Arguments& command);

// Gives the standard output of a command that succeeds. Its standard error is dropped.
Result<std::string> output_of(const Arguments& command);

}  // namespace gantry
