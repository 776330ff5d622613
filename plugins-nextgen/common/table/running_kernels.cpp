#include "plugins-nextgen/common/table/running_kernels.h"

#include <set>

namespace gantry {

gantry_ticket& RunningKernels::OnQueue::add(const char* name) {
  Entry* vacant = nullptr;
  for (size_t i = 0; i < used_; ++i) {
    const char* held = entries_[i].name.load(std::memory_order_relaxed);
    if (held == name) {
      return entries_[i].ticket;
    }
    vacant = held == nullptr ? &entries_[i] : vacant;
  }
  if (vacant == nullptr && used_ == entries_.size()) {
    vacant = &entries_.back();
    name = kOthers;
  } else if (vacant == nullptr) {
    vacant = &entries_[used_++];
  }
  vacant->name.store(name, std::memory_order_release);
  return vacant->ticket;
}

void RunningKernels::OnQueue::retire_up_to(gantry_ticket reached) {
  size_t still_used = 0;
  for (size_t i = 0; i < used_; ++i) {
    if (entries_[i].ticket <= reached) {
      entries_[i].name.store(nullptr, std::memory_order_relaxed);
    } else {
      still_used = i + 1;
    }
  }
  used_ = still_used;
}

RunningKernels::Lease RunningKernels::lend() {
  Lease part = queues_.try_borrow();
  return part ? std::move(part) : queues_.add(std::make_unique<OnQueue>());
}

std::vector<std::string_view> RunningKernels::names() const {
  std::set<std::string_view> found;
  queues_.for_each([&](const OnQueue& queue) {
    if (const Trail* trail = queue.trail_.load(std::memory_order_acquire)) {
      found.insert(trail->names[*trail->position].load());
      return;
    }
    for (const OnQueue::Entry& entry : queue.entries_) {
      if (const char* name = entry.name.load(std::memory_order_acquire)) {
        found.insert(name);
      }
    }
  });
  return {found.begin(), found.end()};
}

}  // namespace gantry
