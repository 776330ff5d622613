// The kernels that a device has been given and is not known to have finished.
//
// A fault loses the whole device, and whichever thread looks next finds it. Most vendors do not say
// which kernel caused it, but it is one of these.
#pragma once

#include <array>
#include <atomic>
#include <string_view>
#include <vector>

#include "gantry/plugin.h"
#include "support/lease_pool.h"

namespace gantry {

class RunningKernels {
 public:
  // Tells which of a queue's kernels was the last to start. It lasts as long as the device.
  struct Trail {
    std::atomic<uint8_t>* position;  // the device writes it
    const std::atomic<const char*>* names;
  };

  // One queue's part. Calls of `add` and `retire_up_to` never overlap.
  class OnQueue {
   public:
    // `name` lasts for good. Gives the place for the kernel's ticket, until which it is running.
    gantry_ticket& add(const char* name);
    void retire_up_to(gantry_ticket reached);
    // Unless it is null, all of the queue's unfinished kernels are on that trail from now on.
    void follow(const Trail* trail) { trail_.store(trail, std::memory_order_release); }

   private:
    friend RunningKernels;

    struct Entry {
      std::atomic<const char*> name = nullptr;
      gantry_ticket ticket = 0;
    };

    std::array<Entry, 8> entries_;
    size_t used_ = 0;
    std::atomic<const Trail*> trail_ = nullptr;
  };
  using Lease = LeasePool<OnQueue>::Lease;

  // Stands for the kernels that did not fit.
  static constexpr const char* kOthers = "...";

  // Any thread may call these. The names are sorted, and each comes once.
  Lease lend();
  std::vector<std::string_view> names() const;

 private:
  LeasePool<OnQueue> queues_;
};

}  // namespace gantry
