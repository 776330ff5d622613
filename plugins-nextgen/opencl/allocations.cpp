#include "plugins-nextgen/opencl/allocations.h"

#include <mutex>

#include "support/bytes.h"

namespace gantry::opencl {

void Allocations::add(const Allocation& allocation) {
  std::scoped_lock lock(mutex_);
  by_end_.emplace(allocation.range.end, allocation);
  ++version_;
}

void Allocations::remove(const Allocation& allocation) {
  std::scoped_lock lock(mutex_);
  by_end_.erase(allocation.range.end);
  ++version_;
}

std::optional<Allocation> Allocations::find(const void* address) const {
  std::shared_lock lock(mutex_);
  const auto found = by_end_.upper_bound(as_address(address));
  if (found == by_end_.end() || !found->second.range.contains(as_address(address))) {
    return std::nullopt;
  }
  return found->second;
}

void Allocations::list(Strategy strategy, std::vector<void*>& addresses) const {
  std::shared_lock lock(mutex_);
  for (const auto& [end, allocation] : by_end_) {
    if (allocation.strategy == strategy) {
      addresses.push_back(as_pointer(allocation.range.begin));
    }
  }
}

}  // namespace gantry::opencl
