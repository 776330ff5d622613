#include "runtime/observers/kernel_table.h"

#include <algorithm>

namespace gantry {
namespace {

// A shorter kernel costs about its launch, whatever its shape.
constexpr Duration kShortestToAdviseOn = std::chrono::microseconds(20);

std::string figure(uint32_t value) {
  return value == GANTRY_UNKNOWN ? "-" : std::to_string(value);
}

}  // namespace

std::string format_time(Duration time) {
  const double microseconds = time.count() / 1e3;
  if (microseconds < 1e3) {
    return fmt::format("{:.1f} us", microseconds);
  }
  return microseconds < 1e6 ? fmt::format("{:.2f} ms", microseconds / 1e3)
                            : fmt::format("{:.2f} s", microseconds / 1e6);
}

void KernelTable::Range::add(uint64_t value) {
  least = std::min(least, value);
  most = std::max(most, value);
}

std::string KernelTable::Range::format() const {
  if (least > most) {
    return "-";
  }
  return least == most ? std::to_string(most) : fmt::format("{}-{}", least, most);
}

void KernelTable::add(const std::string& name, const Activity& activity, const Operation& kernel) {
  Row& row = rows_[name];
  const LaunchFacts& facts = activity.launch_facts;
  const Duration time = kernel.span.end - kernel.span.begin;
  ++row.launches;
  row.time += time;
  row.waited += activity.waited;
  if (facts.shape) {
    row.teams.add(facts.shape->block_count());
    row.threads.add(facts.shape->thread_count());
  }
  if (time >= row.longest) {
    row.longest = time;
    row.facts = facts;
  }
}

std::string KernelTable::format(std::span<const std::string> names) const {
  auto line = [](const auto&... cells) {
    return fmt::format("\n  {:>11} {:>9} {:>9} {:>7} {:>9} {:>7} {:>7} {:>7} {:>9}  {}", cells...);
  };
  std::string text = line("each launch", "waited", "teams", "threads", "registers", "spills",
                          "private", "shared", "occupancy", "kernel");
  for (const std::string& name : names) {
    const Row& row = rows_.at(name);
    const LaunchFacts& facts = row.facts;
    const gantry_kernel_attributes& needs = facts.attributes;
    const uint32_t dynamic = facts.shape ? facts.shape->dynamic_shared_bytes : 0;
    text += line(format_time(row.time / row.launches), format_time(row.waited), row.teams.format(),
                 row.threads.format(), figure(needs.registers),
                 needs.knows_spills ? figure(needs.spill_bytes) : "-", figure(needs.private_bytes),
                 needs.static_shared_bytes == GANTRY_UNKNOWN
                     ? "-"
                     : figure(needs.static_shared_bytes + dynamic),
                 facts.occupancy ? fmt::format("{}%", *facts.occupancy) : "-", name);
  }
  return text + "\n";
}

std::string KernelTable::advice(std::span<const std::string> names) const {
  std::string text;
  for (std::string name : names) {
    const Row& row = rows_.at(name);
    if (row.time / row.launches < kShortestToAdviseOn) {
      continue;
    }
    name.front() = static_cast<char>(std::toupper(name.front()));
    for (const std::string& rest : row.facts.advice) {
      text += fmt::format("\n  {}{} {}.", name, name.ends_with('\'') ? "" : ",", rest);
    }
  }
  return text;
}

}  // namespace gantry
