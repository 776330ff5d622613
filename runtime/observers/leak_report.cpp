#include "runtime/observers/leak_report.h"

#include <algorithm>
#include <atomic>
#include <map>

#include "support/log.h"
#include "support/settings.h"
#include "support/text.h"

namespace gantry {
namespace {

constinit std::atomic<LeakSource*> sources = nullptr;

struct Group {
  const Leak* first;
  size_t count = 0;
  size_t bytes = 0;
};

std::vector<Group> group_largest_first(const std::vector<Leak>& leaks) {
  std::vector<Group> groups;
  std::map<std::pair<std::string_view, std::string_view>, size_t> positions;
  for (const Leak& leak : leaks) {
    const auto [position, added] = positions.try_emplace({leak.device, leak.site}, groups.size());
    if (added) {
      groups.push_back({&leak});
    }
    Group& group = groups[position->second];
    ++group.count;
    group.bytes += leak.bytes;
  }
  std::ranges::sort(groups, std::greater(), &Group::bytes);
  return groups;
}

}  // namespace

void report_leaks() {
  const std::vector<Leak> leaks = gather_leaks();
  if (leaks.empty()) {
    return;
  }
  size_t bytes = 0;
  for (const Group& group : group_largest_first(leaks)) {
    const std::string others = group.count == 1
                                   ? ""
                                   : fmt::format(", and {} more like it ({} in all)",
                                                 group.count - 1, format_size(group.bytes));
    log_always(GANTRY_LOG_WARN, "{}: never released: {}{}", group.first->device, group.first->what,
               others);
    bytes += group.bytes;
  }
  const bool all_have_lines = std::ranges::all_of(leaks, &Leak::has_source_line);
  log_always(GANTRY_LOG_WARN, "GANTRY_CHECK found {} {}, of {}{}", leaks.size(),
             leaks.size() == 1 ? "leak" : "leaks", format_size(bytes),
             all_have_lines ? "" : " (build with -g to see names and source lines)");
}

void LeakSource::report_leaks_at_exit() {
  if (!settings().is_on(Setting::kCheck)) {
    return;
  }
  next_ = sources.load();
  while (!sources.compare_exchange_weak(next_, this)) {
  }
}

std::vector<Leak> gather_leaks() {
  std::vector<Leak> leaks;
  for (LeakSource* source = sources; source != nullptr; source = source->next_) {
    source->list_leaks(leaks);
  }
  return leaks;
}

}  // namespace gantry
