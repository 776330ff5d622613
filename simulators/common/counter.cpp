#include "simulators/common/counter.h"

#include <algorithm>
#include <map>
#include <string_view>

#include "simulators/common/call_sites.h"
#include "simulators/common/options.h"
#include "simulators/common/report.h"

namespace gantry::sim {
namespace {

constinit std::atomic<const Counter*> newest_counter = nullptr;

}  // namespace

Counter::Counter(const char* name, Kind kind) : name_(name), kind_(kind), next_(newest_counter) {
  while (!newest_counter.compare_exchange_weak(next_, this)) {
  }
}

bool Counter::add_and_check_failure() {
  uint64_t nth = count_.fetch_add(1, std::memory_order_relaxed) + 1;
  if (lists_call_sites() && is_new_call_site(name_)) {
    say(fmt::format("call site: {}:{}", name_, nth));
  }
  bool fails = std::ranges::any_of(options().failures, [&](const Failure& failure) {
    return failure.nth == nth && failure.call == name_;
  });
  if (fails) {
    say(fmt::format("injecting the failure {}:{}", name_, nth));
  }
  return fails;
}

void Counter::print_all() {
  std::map<std::string_view, uint64_t> counts;
  for (const Counter* counter = newest_counter; counter != nullptr; counter = counter->next_) {
    counts[counter->name_] += counter->count_;
    if (counter->kind_ == Kind::kCall) {
      counts["calls"] += counter->count_;
    }
  }
  for (auto [name, count] : counts) {
    if (count != 0) {
      say(fmt::format("stats: {} {}", name, count));
    }
  }
}

}  // namespace gantry::sim
