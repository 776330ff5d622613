// Runs another program, with each argument passed as it is and no shell in between.
//
// It may be used inside a process that we know nothing about: one that has many threads and
// descriptors, blocks or ignores any signal, and reaps children that are not its own.
//
// Any thread may call anything here.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/status.h"

namespace gantry {

using Arguments = std::vector<std::string>;

// What a child takes over from this process.
enum class ChildInherits {
  // It has the default signals, three descriptors and an empty environment.
  kNothing,
  // The same, but with our environment, less LD_PRELOAD.
  kEnvironment,
  // As from a shell, standard input included. For Gantry's own tools.
  kEverything,
};

enum class ChildErrors { kToOurs, kInOutput, kCaptured };

struct ChildOptions {
  ChildInherits inherits = ChildInherits::kEnvironment;
  std::string_view input;  // unless it inherits ours
  bool captures_output = true;
  ChildErrors errors = ChildErrors::kToOurs;
};

struct ChildOutcome {
  // As waitpid gives it. Empty if SIGCHLD is ignored, or a handler reaped the child first.
  std::optional<int> wait_status;
  std::string output;
  std::string errors;

  // "it exited with status 1", or "it was ended by signal 9".
  std::string describe_end() const;
};

// A program with no slash is sought on PATH. It returns once the child has ended, and fails with
// GANTRY_ERROR_UNAVAILABLE if there is no such program.
Result<ChildOutcome> run_child(const Arguments& command, const ChildOptions& options);

// Replaces this process, so it returns only a failure.
Status become(const Arguments& command);

}  // namespace gantry
