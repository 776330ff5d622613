#include "support/log.h"

#include <cstdio>
#include <string>

namespace gantry {

void write_log(gantry_log_level level, fmt::string_view format, fmt::format_args arguments) {
  constexpr std::string_view kLabels[] = {"error", "warning", "info", "debug", "trace"};
  std::string line =
      fmt::format("gantry: {}: {}\n", kLabels[level], fmt::vformat(format, arguments));
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace gantry
