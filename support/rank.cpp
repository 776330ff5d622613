#include "support/rank.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <optional>

#include "support/text.h"

namespace gantry {
namespace {

struct Launcher {
  const char* number;
  const char* count;
  const char* local_number;
  const char* local_count;
};

constexpr const char* kSlurmCounts = "SLURM_STEP_TASKS_PER_NODE";

// Slurm comes last: under mpirun its variables describe the daemons, and not the ranks. Those of a
// step are absent in a batch script, which is no rank either.
constexpr Launcher kLaunchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK",
     "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", kSlurmCounts},
};

std::optional<uint32_t> whole_number(std::string_view text) {
  text = trim(text);
  uint32_t value = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), value);
  return failure == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

// "4(x2),3" is four tasks on each of two nodes, and three on the next.
std::optional<uint32_t> tasks_on_node(std::string_view list, uint32_t node) {
  for (std::string_view run : split(list, ',')) {
    const size_t repeat = run.find("(x");
    uint32_t nodes = 1;
    if (repeat != std::string_view::npos && run.ends_with(')')) {
      nodes = whole_number(run.substr(repeat + 2, run.size() - repeat - 3)).value_or(1);
    }
    if (node < nodes) {
      return whole_number(run.substr(0, repeat));
    }
    node -= nodes;
  }
  return std::nullopt;
}

}  // namespace

Rank Rank::read(const std::function<const char*(const char*)>& variable) {
  auto text = [&](const char* name) {
    const char* value = variable(name);
    return std::string_view(value != nullptr ? value : "");
  };
  for (const Launcher& launcher : kLaunchers) {
    const std::optional<uint32_t> number = whole_number(text(launcher.number));
    const std::optional<uint32_t> count = whole_number(text(launcher.count));
    const std::optional<uint32_t> local_number = whole_number(text(launcher.local_number));
    if (!number || !count || !local_number || *number >= *count || *local_number >= *count) {
      continue;
    }
    const uint32_t node =
        launcher.local_count == kSlurmCounts ? whole_number(text("SLURM_NODEID")).value_or(0) : 0;
    const uint32_t local_count = tasks_on_node(text(launcher.local_count), node).value_or(0);
    return {*number, *count, *local_number, std::max(local_count, *local_number + 1)};
  }
  return {};
}

const Rank& Rank::of_process() {
  static const Rank rank = read(std::getenv);
  return rank;
}

std::string Rank::own_file(const std::string& path) const {
  return has_company() ? with_label(path, fmt::format("rank{}", number)) : path;
}

std::string with_label(const std::string& path, std::string_view label) {
  const size_t name = path.rfind('/') + 1;
  const size_t dot = path.rfind('.');
  const size_t stem = dot != std::string::npos && dot > name ? dot : path.size();
  return fmt::format("{}.{}{}", path.substr(0, stem), label, path.substr(stem));
}

}  // namespace gantry
