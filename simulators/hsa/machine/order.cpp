#include "simulators/hsa/machine/order.h"

#include <algorithm>

namespace gantry::sim::hsa {
namespace {

constexpr unsigned kSourceShift = 48;

unsigned source_of(const Agent* gpu) {
  return gpu != nullptr ? gpu->gpu_index : kMaxDevices;
}

IdSet::Range ids_of(const Agent* gpu) {
  uint64_t source = source_of(gpu);
  return {source << kSourceShift, (source + 1) << kSourceShift};
}

}  // namespace

bool IdSet::contains(uint64_t id) const {
  auto range = std::ranges::upper_bound(ranges_, id, {}, &Range::end);
  return range != ranges_.end() && range->begin <= id;
}

void IdSet::add(Range range) {
  auto first = std::ranges::lower_bound(ranges_, range.begin, {}, &Range::end);
  auto last = std::ranges::upper_bound(first, ranges_.end(), range.end, {}, &Range::begin);
  if (first == last) {
    ranges_.insert(first, range);
    return;
  }
  *first = {std::min(range.begin, first->begin), std::max(range.end, std::prev(last)->end)};
  ranges_.erase(first + 1, last);
}

void IdSet::merge(const IdSet& other, Range within) {
  for (Range range : other.ranges_) {
    Range common{std::max(range.begin, within.begin), std::min(range.end, within.end)};
    if (common.begin < common.end) {
      add(common);
    }
  }
}

void Knowledge::merge(const Knowledge& other) {
  complete_.merge(other.complete_);
  released_to_agent_.merge(other.released_to_agent_);
  released_to_system_.merge(other.released_to_system_);
  acquired_.resize(std::max(acquired_.size(), other.acquired_.size()));
  for (size_t gpu = 0; gpu < other.acquired_.size(); ++gpu) {
    acquired_[gpu].merge(other.acquired_[gpu]);
  }
}

void Knowledge::complete(const Operation& operation) {
  IdSet::Range only{operation.id, operation.id + 1};
  complete_.add(only);
  // Copy engines and the host write past the GPUs' caches.
  if (operation.gpu == nullptr) {
    released_to_system_.add(only);
  }
}

void Knowledge::release(const Agent& gpu, hsa_fence_scope_t scope) {
  if (scope != HSA_FENCE_SCOPE_NONE) {
    released_to_agent_.merge(complete_, ids_of(&gpu));
  }
  if (scope == HSA_FENCE_SCOPE_SYSTEM) {
    released_to_system_.merge(complete_, ids_of(&gpu));
  }
}

void Knowledge::acquire(const Agent& gpu, hsa_fence_scope_t scope) {
  acquired_.resize(std::max<size_t>(acquired_.size(), gpu.gpu_index + 1));
  if (scope != HSA_FENCE_SCOPE_NONE) {
    acquired_[gpu.gpu_index].merge(released_to_agent_, ids_of(&gpu));
  }
  if (scope == HSA_FENCE_SCOPE_SYSTEM) {
    acquired_[gpu.gpu_index].merge(released_to_system_);
  }
}

bool Knowledge::is_released(const Operation& writer, const Agent* reader) const {
  bool same_gpu = reader != nullptr && reader == writer.gpu;
  return (same_gpu ? released_to_agent_ : released_to_system_).contains(writer.id);
}

bool Knowledge::is_acquired(const Operation& writer, const Agent& reader) const {
  return reader.gpu_index < acquired_.size() && acquired_[reader.gpu_index].contains(writer.id);
}

OperationRef Order::begin(const Agent* gpu, std::string name) {
  uint64_t id = ids_of(gpu).begin + counts_[source_of(gpu)]++;
  return std::make_shared<Operation>(Operation{id, gpu, std::move(name)});
}

void Users::add(const OperationRef& operation, const Order& order) {
  find_unsettled(order);
  operations_.push_back(operation);
}

const Operation* Users::find_unsettled(const Order& order) {
  while (!operations_.empty() && order.is_settled(*operations_.front())) {
    operations_.pop_front();
  }
  return operations_.empty() ? nullptr : operations_.front().get();
}

}  // namespace gantry::sim::hsa
