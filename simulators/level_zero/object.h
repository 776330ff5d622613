// What handles stand for. Everything in the simulator is guarded by the machine's one lock.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string_view>
#include <thread>
#include <vector>

#include "simulators/level_zero/platform.h"

namespace gantry::sim::ze {

// Whoever still needs an object shares it, so that a program whose fault was waived can go on.
struct Object : std::enable_shared_from_this<Object> {
  virtual ~Object() = default;

  uint64_t handle = 0;
  std::shared_ptr<Object> parent;  // must be destroyed after this
  uint32_t children = 0;
  uint32_t users = 0;  // commands that the host has not seen complete

  std::thread::id last_caller;
  bool is_in_call = false;
  bool has_had_several_callers = false;
};

template <class T>
std::shared_ptr<T> share(T& object) {
  return std::static_pointer_cast<T>(object.shared_from_this());
}

struct Driver : Object {
  static constexpr std::string_view kKind = "driver";
};

// A root device or a sub-device. It lives as long as the process.
struct Device : Object {
  static constexpr std::string_view kKind = "device";

  bool contains(const Device& other) const { return this == &other || this == other.root; }

  const Platform::Gpu* gpu = nullptr;
  Device* root = this;
  uint32_t first_tile = 0;
  uint32_t tiles = 1;
  std::vector<Device*> sub_devices;

  // These two are kept by the root.
  uint64_t allocated_bytes = 0;
  bool is_lost = false;
};

// An empty list stands for all devices.
inline bool is_among(const Device& device, const std::vector<Device*>& devices) {
  return devices.empty() ||
         std::ranges::any_of(devices, [&](const Device* each) { return each->contains(device); });
}

struct Context : Object {
  static constexpr std::string_view kKind = "context";

  std::vector<Device*> devices;  // empty for all
};

}  // namespace gantry::sim::ze
