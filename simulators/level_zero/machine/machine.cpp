#include "simulators/level_zero/machine/machine.h"

namespace gantry::sim::ze {
namespace {

// Handles are opaque, so these point to nothing.
constinit uint64_t last_handle = 0x5e00'0000'0000'0000;

}  // namespace

Machine::Machine(Platform description) : platform(std::move(description)) {
  driver = &create<Driver>();
  for (const Platform::Gpu& gpu : platform.gpus) {
    add_device(gpu);
  }
}

void Machine::add_device(const Platform::Gpu& gpu) {
  auto& root = create<Device>();
  root.gpu = &gpu;
  root.tiles = gpu.tiles.size();
  root.first_tile = gpu.tiles.front();
  devices.push_back(&root);
  if (gpu.tiles.size() == 1) {
    return;
  }
  for (uint32_t tile : gpu.tiles) {
    auto& part = create<Device>();
    part.gpu = &gpu;
    part.root = &root;
    part.first_tile = tile;
    root.sub_devices.push_back(&part);
  }
}

void Machine::add(const std::shared_ptr<Object>& object, Object* parent) {
  last_handle += alignof(std::max_align_t);
  object->handle = last_handle;
  if (parent != nullptr) {
    object->parent = parent->shared_from_this();
    ++parent->children;
  }
  objects_.emplace(object->handle, object);
}

Object* Machine::find(uint64_t handle) const {
  auto found = objects_.find(handle);
  return found != objects_.end() ? found->second.get() : nullptr;
}

void Machine::remove(Object& object) {
  if (object.parent != nullptr) {
    --object.parent->children;
  }
  objects_.erase(std::exchange(object.handle, 0));
}

}  // namespace gantry::sim::ze
