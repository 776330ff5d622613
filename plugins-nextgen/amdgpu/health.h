// Whether a device is lost, and why. Any thread may call anything here, ROCr's own included.
#pragma once

#include <atomic>
#include <mutex>
#include <string>

#include "plugins-nextgen/amdgpu/signal_pool.h"

namespace gantry::amdgpu {

class Health {
 public:
  explicit Health(SignalPool& signals) : signals_(signals) {}

  // The first cause is the one that every later check repeats.
  void lose(std::string cause) {
    std::call_once(once_, [&] {
      cause_ = std::move(cause);
      lost_.store(true, std::memory_order_release);
    });
  }

  bool is_lost() const { return lost_.load(std::memory_order_acquire); }
  Status check() const { return is_lost() ? Status(GANTRY_ERROR_DEVICE_LOST, cause_) : Status(); }

  // For a wait that makes no progress. ROCr does not report a copy that has failed, and the packet
  // that depends on that copy blocks its whole hardware queue.
  Status check_copies() {
    if (signals_.any_is_negative()) {
      lose("a copy failed: its engine reported an error");
    }
    return check();
  }

 private:
  SignalPool& signals_;
  std::once_flag once_;
  std::atomic<bool> lost_{false};
  std::string cause_;
};

}  // namespace gantry::amdgpu
