#include "plugins-nextgen/amdgpu/hardware_queue_pool.h"

#include <algorithm>
#include <bit>

#include "support/log.h"

namespace gantry::amdgpu {

HardwareQueuePool::HardwareQueuePool(const Gpu& gpu, const Options& options, Health& health)
    : agent_(gpu.agent),
      packets_(std::clamp(std::bit_ceil(options.queue_packets), gpu.min_queue_packets,
                          gpu.max_queue_packets)),
      tracks_busy_queues_(options.tracks_busy_queues),
      health_(health),
      most_shared_(std::min(options.hardware_queues, gpu.max_queues)) {}

Status HardwareQueuePool::start() {
  std::scoped_lock lock(mutex_);
  return add_shared();
}

HardwareQueue& HardwareQueuePool::borrow(HardwareQueue* previous) {
  uint32_t idle = 0;
  if (tracks_busy_queues_ && previous != nullptr &&
      previous->borrowers.compare_exchange_strong(idle, 1)) {
    return *previous;
  }
  std::scoped_lock lock(mutex_);
  HardwareQueue& queue = tracks_busy_queues_ ? least_busy() : round_robin();
  ++queue.borrowers;
  return queue;
}

HardwareQueue& HardwareQueuePool::round_robin() {
  if (next_ == shared_.size() && !try_to_grow()) {
    next_ = 0;
  }
  return *shared_[next_++];
}

HardwareQueue& HardwareQueuePool::least_busy() {
  HardwareQueue& best = **std::ranges::min_element(
      shared_, {}, [](const auto& queue) { return queue->borrowers.load(); });
  return best.borrowers > 0 && try_to_grow() ? *shared_.back() : best;
}

// The driver may run out of hardware queues, and then those that exist are shared.
bool HardwareQueuePool::try_to_grow() {
  if (shared_.size() >= most_shared_) {
    return false;
  }
  Status added = add_shared();
  if (!added.ok()) {
    most_shared_ = shared_.size();
    log(GANTRY_LOG_INFO, "amdgpu: staying at {} hardware queues: {}", most_shared_,
        added.message());
  }
  return added.ok();
}

Status HardwareQueuePool::add_shared() {
  GANTRY_ASSIGN(auto queue, HardwareQueue::create(agent_, packets_, health_));
  shared_.push_back(std::move(queue));
  log(GANTRY_LOG_DEBUG, "amdgpu: made hardware queue {} of {}, with {} packets", shared_.size(),
      most_shared_, packets_);
  return {};
}

Result<HardwareQueue*> HardwareQueuePool::create_exclusive() {
  GANTRY_ASSIGN(auto queue, HardwareQueue::create(agent_, packets_, health_));
  std::scoped_lock lock(mutex_);
  return exclusive_.emplace_back(std::move(queue)).get();
}

Result<HardwareQueue*> HardwareQueuePool::adopt_exclusive(hsa_queue_t* native) {
  GANTRY_ASSIGN(auto queue, HardwareQueue::adopt(native, health_));
  std::scoped_lock lock(mutex_);
  return exclusive_.emplace_back(std::move(queue)).get();
}

void HardwareQueuePool::destroy_exclusive(HardwareQueue* queue) {
  // ROCr waits for its handler thread here, and that thread may want the lock.
  std::unique_ptr<HardwareQueue> destroyed_after_unlocking;
  std::scoped_lock lock(mutex_);
  auto found = std::ranges::find(exclusive_, queue, &std::unique_ptr<HardwareQueue>::get);
  destroyed_after_unlocking = std::move(*found);
  exclusive_.erase(found);
}

std::set<std::string_view> HardwareQueuePool::running_kernels() {
  std::set<std::string_view> names;
  std::scoped_lock lock(mutex_);
  for (const auto* queues : {&shared_, &exclusive_}) {
    for (const auto& queue : *queues) {
      queue->list_running(names);
    }
  }
  return names;
}

}  // namespace gantry::amdgpu
