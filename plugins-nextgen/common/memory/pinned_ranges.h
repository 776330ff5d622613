// The host memory that a device can copy without staging. Any thread may call anything here.
#pragma once

#include <map>
#include <mutex>

#include "plugins-nextgen/common/table/device_handle.h"

namespace gantry {

class PinnedRanges {
 public:
  explicit PinnedRanges(DeviceHandle& device) : device_(device) {}

  // Pinning a part of a pinned range counts as pinning that range again, even if it was
  // pinned for another device of the plugin.
  Status pin(void* host, size_t bytes);
  Status unpin(void* host);

  // For memory that was allocated pinned.
  void add_allocation(void* host, size_t bytes);
  void remove_allocation(void* host);

  // The address by which copies must name the range, or null unless all of it is pinned. Memory
  // that another library pinned is found only with `ask_plugin`, which costs a call.
  void* device_address(const void* host, size_t bytes, bool ask_plugin);
  // Whether `pin` has accepted all of the range, although the plugin cannot pin.
  bool is_locked_but_pageable(const void* host, size_t bytes);

 private:
  struct Range {
    uintptr_t end;
    void* device_address;  // null if the plugin cannot pin
    size_t pins;
    bool pinned_by_us;
  };
  using Ranges = std::map<uintptr_t, Range>;

  Ranges::iterator first_overlap(uintptr_t begin, size_t bytes);
  // Has the plugin pin it, unless `pinned_as` is its device address already.
  Status add(uintptr_t begin, size_t bytes, void* pinned_as);
  void* ask(const void* host, size_t bytes);

  DeviceHandle& device_;
  std::mutex mutex_;
  Ranges ranges_;
  std::atomic<bool> ever_used_ = false;
};

}  // namespace gantry
