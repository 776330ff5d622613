// The things of one kind that a program has made, and the device of each, for hipDeviceReset.
//
// Any thread may call anything here.
#pragma once

#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

namespace gantry::hip {

template <class Thing>
class Owned {
 public:
  void add(Thing thing, int device) {
    std::scoped_lock lock(mutex_);
    devices_[thing] = device;
  }

  std::optional<int> device_of(Thing thing) {
    std::scoped_lock lock(mutex_);
    const auto found = devices_.find(thing);
    return found != devices_.end() ? std::optional(found->second) : std::nullopt;
  }
  bool has(Thing thing) { return device_of(thing).has_value(); }

  void remove(Thing thing) {
    std::scoped_lock lock(mutex_);
    devices_.erase(thing);
  }

  std::vector<Thing> take_all(int device) {
    std::vector<Thing> taken;
    std::scoped_lock lock(mutex_);
    for (const auto& [thing, its_device] : devices_) {
      if (its_device == device) {
        taken.push_back(thing);
      }
    }
    std::erase_if(devices_, [&](const auto& entry) { return entry.second == device; });
    return taken;
  }

 private:
  std::mutex mutex_;
  std::unordered_map<Thing, int> devices_;
};

}  // namespace gantry::hip
