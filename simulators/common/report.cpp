#include "simulators/common/report.h"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <tuple>

#include "simulators/common/options.h"

namespace gantry::sim {

void say(std::string_view text) {
  auto piece = [](std::string_view part) {
    return iovec{const_cast<char*>(part.data()), part.size()};
  };
  std::array pieces{piece("gantry-sim: "), piece(text), piece("\n")};
  std::ignore = writev(STDERR_FILENO, pieces.data(), pieces.size());
}

void stop(std::string_view reason) {
  // The thread that holds the stream may be waiting for us.
  if (ftrylockfile(stdout) == 0) {
    std::fflush(stdout);
  }
  say(reason);
  _exit(kStoppedStatus);
}

bool is_waived(const Rule& rule) {
  return std::ranges::count(options().waived, rule.name) != 0;
}

void report_broken(const Rule& rule, fmt::string_view format, fmt::format_args arguments) {
  if (!is_waived(rule)) {
    stop(fmt::format("broken rule '{}': {}\n  The rule: {}", rule.name,
                     fmt::vformat(format, arguments), rule.demand));
  }
}

}  // namespace gantry::sim
