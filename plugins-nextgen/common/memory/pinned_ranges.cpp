#include "plugins-nextgen/common/memory/pinned_ranges.h"

#include <algorithm>
#include <vector>

namespace gantry {
namespace {

struct Pin {
  const DeviceHandle* device;
  uintptr_t begin;
  size_t bytes;
};

// What `host_pin` has pinned, for all devices.
struct PluginPins {
  // One that covers the range, for any device of this one's plugin.
  std::optional<Pin> around(const DeviceHandle& device, uintptr_t begin, size_t bytes) const {
    auto found = std::ranges::find_if(all, [&](const Pin& pin) {
      return &pin.device->table() == &device.table() && pin.begin <= begin &&
             begin + bytes <= pin.begin + pin.bytes;
    });
    return found != all.end() ? std::optional(*found) : std::nullopt;
  }

  std::mutex mutex;  // held to pin and to unpin, and taken before a device's own
  std::vector<Pin> all;
};

PluginPins& plugin_pins() {
  static auto* const instance = new PluginPins;
  return *instance;
}

}  // namespace

PinnedRanges::Ranges::iterator PinnedRanges::first_overlap(uintptr_t begin, size_t bytes) {
  auto next = ranges_.upper_bound(begin);
  if (next != ranges_.begin() && std::prev(next)->second.end > begin) {
    return std::prev(next);
  }
  return next != ranges_.end() && next->first - begin < bytes ? next : ranges_.end();
}

Status PinnedRanges::pin(void* host, size_t bytes) {
  const uintptr_t begin = as_address(host);
  std::scoped_lock for_all_devices(plugin_pins().mutex);
  std::scoped_lock lock(mutex_);
  if (auto found = first_overlap(begin, bytes); found != ranges_.end()) {
    if (found->first > begin || found->second.end - begin < bytes) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT,
                   "the range overlaps the {} bytes at {}, which are already locked",
                   found->second.end - found->first, as_pointer(found->first));
    }
    ++found->second.pins;
    return {};
  }
  void* const pinned_as = ask(host, bytes);
  // The vendor reports another device's pin as it does another library's. But that one ends when
  // the other device is done with it, so this device pins the same range too.
  const std::optional<Pin> shared =
      pinned_as != nullptr ? plugin_pins().around(device_, begin, bytes) : std::nullopt;
  if (shared && first_overlap(shared->begin, shared->bytes) == ranges_.end()) {
    return add(shared->begin, shared->bytes, nullptr);
  }
  return add(begin, bytes, pinned_as);
}

Status PinnedRanges::add(uintptr_t begin, size_t bytes, void* pinned_as) {
  Range range = {.end = begin + bytes, .device_address = pinned_as, .pins = 1};
  if (range.device_address == nullptr && device_.table().host_pin != nullptr) {
    GANTRY_TRY(device_.check_or_retry([&] {
      return device_.table().host_pin(device_.get(), as_pointer(begin), bytes,
                                      &range.device_address);
    }));
    range.pinned_by_us = true;
    plugin_pins().all.push_back({&device_, begin, bytes});
  }
  ranges_.emplace(begin, range);
  ever_used_ = true;
  return {};
}

Status PinnedRanges::unpin(void* host) {
  std::scoped_lock for_all_devices(plugin_pins().mutex);
  std::scoped_lock lock(mutex_);
  auto found = first_overlap(as_address(host), 1);
  if (found == ranges_.end()) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "{} is not locked", host);
  }
  if (--found->second.pins > 0) {
    return {};
  }
  const auto [begin, range] = *found;
  ranges_.erase(found);
  if (!range.pinned_by_us) {
    return {};
  }
  std::erase_if(plugin_pins().all, [&, start = begin](const Pin& pin) {
    return pin.device == &device_ && pin.begin == start;
  });
  return device_.check(device_.table().host_unpin(device_.get(), as_pointer(begin)));
}

void PinnedRanges::add_allocation(void* host, size_t bytes) {
  std::scoped_lock lock(mutex_);
  ranges_[as_address(host)] = {.end = as_address(host) + bytes, .device_address = host, .pins = 1};
  ever_used_ = true;
}

void PinnedRanges::remove_allocation(void* host) {
  std::scoped_lock lock(mutex_);
  ranges_.erase(as_address(host));
}

void* PinnedRanges::device_address(const void* host, size_t bytes, bool ask_plugin) {
  if (ever_used_) {
    const uintptr_t begin = as_address(host);
    std::scoped_lock lock(mutex_);
    if (auto found = first_overlap(begin, 1); found != ranges_.end()) {
      const Range& range = found->second;
      const bool usable = range.device_address != nullptr && range.end - begin >= bytes;
      return usable ? as_pointer(as_address(range.device_address) + begin - found->first) : nullptr;
    }
  }
  return ask_plugin ? ask(host, bytes) : nullptr;
}

bool PinnedRanges::is_locked_but_pageable(const void* host, size_t bytes) {
  if (device_.table().host_pin != nullptr || !ever_used_) {
    return false;
  }
  std::scoped_lock lock(mutex_);
  const auto found = first_overlap(as_address(host), 1);
  return found != ranges_.end() && found->second.device_address == nullptr &&
         found->second.end - as_address(host) >= bytes;
}

void* PinnedRanges::ask(const void* host, size_t bytes) {
  gantry_pointer_info info{};
  const bool pinned =
      device_.table().pointer_info != nullptr &&
      device_.check(device_.table().pointer_info(device_.get(), host, &info)).ok() &&
      info.kind == GANTRY_POINTER_PINNED && info.bytes >= bytes;
  return pinned ? info.device_address : nullptr;
}

}  // namespace gantry
