#include "simulators/hsa/machine/signal.h"

#include "simulators/hsa/rules.h"

namespace gantry::sim::hsa {
namespace {

// No program has this many operations in flight on one signal and means to wait for them all.
constexpr int64_t kLargestDependencyValue = 1 << 16;

}  // namespace

void Signal::set(int64_t new_value, const Knowledge& writer) {
  value = new_value;
  knowledge.merge(writer);
  for (const Watch* watch : watches) {
    if (watch->holds()) {
      watch->wake_.notify_one();
    }
  }
}

void Signal::check_store(int64_t new_value, const Order& order) {
  const Operation* user = completers.find_unsettled(order);
  if (user == nullptr && value == 0 && new_value != 0) {
    user = dependents.find_unsettled(order);
  }
  if (user != nullptr) {
    broken(kSignalInUse, "signal {:#x} was set to {} while {} may still use it", handle, new_value,
           user->name);
  }
  for (const Watch* watch : watches) {
    if (watch->for_handler_ && watch->holds() && !watch->condition_.holds_for(new_value)) {
      broken(kSignalInUse, "signal {:#x} was set to {} before its handler saw {}", handle,
             new_value, value);
    }
  }
}

void Signal::check_destruction(const Order& order) {
  for (Users* users : {&completers, &dependents}) {
    if (const Operation* user = users->find_unsettled(order)) {
      broken(kSignalInUse, "signal {:#x} was destroyed while {} may still use it", handle,
             user->name);
    }
  }
  for (const Watch* watch : watches) {
    if (watch->for_handler_ && !order.has_failed()) {
      broken(kSignalInUse, "signal {:#x} was destroyed while a handler waits for it", handle);
    }
  }
}

void Signal::add_dependent(const OperationRef& operation, const Order& order) {
  if ((value > kLargestDependencyValue || value < 0) && !order.has_failed()) {
    broken(kCountingDependency, "{} depends on signal {:#x}, which stands at {}", operation->name,
           handle, value);
  }
  dependents.add(operation, order);
}

Watch::Watch(SignalRef signal, Condition condition, std::condition_variable& wake, bool for_handler)
    : signal_(std::move(signal)),
      condition_(condition),
      wake_(wake),
      for_handler_(for_handler),
      position_(signal_->watches.insert(signal_->watches.end(), this)) {}

size_t observe(std::list<Watch>& watches, Knowledge& learner) {
  return watches.remove_if([&](const Watch& watch) {
    if (watch.holds()) {
      learner.merge(watch.signal().knowledge);
    }
    return watch.holds();
  });
}

}  // namespace gantry::sim::hsa
