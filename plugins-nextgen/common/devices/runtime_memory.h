// The heap and the output buffers of Gantry's device runtime. All of a device's images share them,
// so that one may free what another allocated. They are made when the first such image is loaded.
//
// Any thread may call anything here.
#pragma once

#include <map>
#include <optional>

#include "device/interface/records.h"
#include "plugins-nextgen/common/memory/allocator.h"

namespace gantry {

class Device;

// LIBOMPTARGET_HEAP_SIZE, or its default.
size_t heap_bytes();

class RuntimeMemory {
 public:
  explicit RuntimeMemory(Device& device) : device_(device) {}
  RuntimeMemory(const RuntimeMemory&) = delete;
  ~RuntimeMemory();

  Result<device::Heap> heap();
  // For the images of that version of the interface. The device's output service reads it.
  Result<device::OutputBuffer*> output(uint32_t version);

 private:
  Device& device_;
  std::mutex mutex_;
  Allocator::Block heap_block_;
  std::optional<device::Heap> heap_;
  std::map<uint32_t, Allocator::Block> output_blocks_;  // by version
};

}  // namespace gantry
