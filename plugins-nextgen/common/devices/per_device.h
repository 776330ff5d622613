// An object for each numbered device, for a layer that has state of its own there.
#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <type_traits>

#include "plugins-nextgen/common/devices/platform.h"

namespace gantry {

// Each is made at its first use, from the device if it takes one, and is never destroyed. Any
// thread may call it, and takes no lock after that.
template <class T>
T& per_device(Device& device) {
  struct Slot {
    std::atomic<T*> object;
    std::once_flag made;
  };
  static constinit std::array<Slot, Platform::kMaxDevices> slots{};
  Slot& slot = slots[device.handle().number()];
  if (slot.object.load(std::memory_order_acquire) == nullptr) [[unlikely]] {
    std::call_once(slot.made, [&] {
      if constexpr (std::is_default_constructible_v<T>) {
        slot.object = new T;
      } else {
        slot.object = new T(device);
      }
    });
  }
  return *slot.object.load(std::memory_order_relaxed);
}

}  // namespace gantry
