#include "plugins-nextgen/amdgpu/signal_pool.h"

#include <algorithm>

namespace gantry::amdgpu {

SignalPool::Share::Share(const Share& other) : entry_(other.entry_) {
  if (entry_ != nullptr) {
    entry_->shares.fetch_add(1, std::memory_order_relaxed);
  }
}

SignalPool::Share::~Share() {
  if (entry_ != nullptr && entry_->shares.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    std::scoped_lock lock(entry_->pool->mutex_);
    entry_->pool->spare_.push_back(entry_);
  }
}

// A signal that is still shared belongs to work on a lost device, which may yet read it.
SignalPool::~SignalPool() {
  for (const Entry* entry : spare_) {
    warn_if_failed(ROCR_CALL(hsa_signal_destroy, entry->handle));
  }
}

Status SignalPool::reserve(size_t count) {
  std::scoped_lock lock(mutex_);
  while (entries_.size() < count) {
    GANTRY_TRY(grow());
  }
  return {};
}

Result<Signal> SignalPool::take() {
  std::unique_lock lock(mutex_);
  if (spare_.empty()) {
    GANTRY_TRY(grow());
  }
  Entry* entry = spare_.back();
  spare_.pop_back();
  lock.unlock();
  // An ordinary store would enter the driver to wake sleepers, and there are none.
  rocr.hsa_signal_silent_store_relaxed(entry->handle, 1);
  entry->shares.store(1, std::memory_order_relaxed);
  return Share(entry);
}

bool SignalPool::any_is_negative() {
  std::scoped_lock lock(mutex_);
  return std::ranges::any_of(entries_, [](const Entry& entry) {
    return entry.shares > 0 && rocr.hsa_signal_load_scacquire(entry.handle) < 0;
  });
}

Status SignalPool::grow() {
  hsa_signal_t handle{};
  GANTRY_TRY(ROCR_CALL(hsa_signal_create, 0, 0, nullptr, &handle));
  Entry& entry = entries_.emplace_back();
  entry.pool = this;
  entry.handle = handle;
  spare_.push_back(&entry);
  return {};
}

}  // namespace gantry::amdgpu
