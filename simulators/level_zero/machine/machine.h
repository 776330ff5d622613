// All of the driver's state. It is never destroyed: programs offload from their exit handlers.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "simulators/level_zero/machine/engine.h"

namespace gantry::sim::ze {

class Machine {
 public:
  explicit Machine(Platform description);

  // Gives a new object a handle that no other has had, even in this process's parent.
  template <class T>
  T& create(Object* parent = nullptr) {
    auto object = std::make_shared<T>();
    add(object, parent);
    return *object;
  }
  // Null if the handle is not, or no longer, anything's.
  Object* find(uint64_t handle) const;
  void remove(Object& object);

  const Platform platform;
  AddressSpace space{platform};
  Scheduler scheduler{space};
  Engine engine{scheduler};
  Random random{options().seed, UINT64_MAX - 1};
  Driver* driver = nullptr;
  std::vector<Device*> devices;

 private:
  void add(const std::shared_ptr<Object>& object, Object* parent);
  void add_device(const Platform::Gpu& gpu);

  std::unordered_map<uint64_t, std::shared_ptr<Object>> objects_;
};

}  // namespace gantry::sim::ze
