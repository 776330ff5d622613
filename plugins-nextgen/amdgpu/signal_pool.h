// Signals that are armed at 1 and fall to 0 once, which is the only kind that a copy or a barrier
// packet can depend on. Any thread may call anything here.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <vector>

#include "plugins-nextgen/amdgpu/rocr.h"

namespace gantry::amdgpu {

class SignalPool {
  struct Entry;

 public:
  // A share in a signal. When the last one goes, the signal may be armed again at any moment, so
  // whoever submits work that reads or writes it keeps a share until that work has completed.
  class Share {
   public:
    Share() = default;
    Share(const Share& other);
    Share(Share&& other) noexcept : entry_(std::exchange(other.entry_, nullptr)) {}
    Share& operator=(Share other) noexcept {
      std::swap(entry_, other.entry_);
      return *this;
    }
    ~Share();

    explicit operator bool() const { return entry_ != nullptr; }
    hsa_signal_t handle() const { return entry_->handle; }
    // Gives the share up in a way that keeps the signal out of the pool for good.
    void abandon() { entry_ = nullptr; }

   private:
    friend class SignalPool;
    explicit Share(Entry* entry) : entry_(entry) {}

    Entry* entry_ = nullptr;
  };

  SignalPool() = default;
  SignalPool(const SignalPool&) = delete;
  ~SignalPool();

  Status reserve(size_t count);
  // An armed signal. The pool grows if it has none to spare.
  Result<Share> take();
  // A copy that fails makes its signal negative.
  bool any_is_negative();

 private:
  struct Entry {
    SignalPool* pool = nullptr;
    hsa_signal_t handle{};
    std::atomic<uint32_t> shares{0};
  };

  Status grow();

  std::mutex mutex_;
  std::deque<Entry> entries_;
  std::vector<Entry*> spare_;
};

using Signal = SignalPool::Share;

}  // namespace gantry::amdgpu
