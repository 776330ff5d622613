// Runs a program from inside a process that we know nothing about: it may have many threads and
// descriptors, block or ignore any signal, and reap children that are not its own.
//
// Any thread may call anything here.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/status.h"

namespace gantry {

struct ChildOutcome {
  // As waitpid gives it. Empty if SIGCHLD is ignored, or a handler reaped the child first.
  std::optional<int> wait_status;
  std::string output;

  // "it exited with status 1", or "it was ended by signal 9".
  std::string describe_end() const;
};

enum class ChildErrors { kInOutput, kToOurs };

// No shell comes between, and a program with no slash is sought on PATH. The child has the default
// signals, three descriptors, and our environment without LD_PRELOAD. It returns once the child has
// ended, and fails with GANTRY_ERROR_UNAVAILABLE if there is no such program.
Result<ChildOutcome> run_child(const std::vector<std::string>& command, std::string_view input,
                               ChildErrors errors);

}  // namespace gantry
