#include "support/log.h"

#include <unistd.h>

#include <cstdio>
#include <optional>
#include <string>

namespace gantry {
namespace {

constinit std::atomic<void (*)(gantry_log_level, const char*)> writer = nullptr;
constinit std::optional<uint32_t> shown_rank;
constinit int log_file = -1;

}  // namespace

void hand_log_to(void (*write)(gantry_log_level level, const char* line)) {
  writer = write;
}

void show_rank_in_log(uint32_t rank) {
  shown_rank = rank;
}

void append_log_to(int descriptor) {
  log_file = descriptor;
}

void write_log(gantry_log_level level, fmt::string_view format, fmt::format_args arguments) {
  const std::string text = fmt::vformat(format, arguments);
  if (auto* write = writer.load()) {
    write(level, text.c_str());
    return;
  }
  constexpr std::string_view kLabels[] = {"error", "warning", "info", "debug", "trace"};
  const std::string rank = shown_rank ? fmt::format("rank {}: ", *shown_rank) : "";
  const std::string line = fmt::format("gantry: {}: {}{}\n", kLabels[level], rank, text);
  const bool is_filed =
      log_file >= 0 && write(log_file, line.data(), line.size()) == std::ssize(line);
  if (!is_filed || level == GANTRY_LOG_ERROR) {
    std::fwrite(line.data(), 1, line.size(), stderr);
  }
}

}  // namespace gantry
