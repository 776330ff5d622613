// The heap and the output buffer of Gantry's device runtime. All of a device's images share them,
// so that one may free what another allocated. They are made when the first such image is loaded.
//
// Any thread may call anything here.
#pragma once

#include <optional>

#include "plugins-nextgen/common/allocator.h"
#include "plugins-nextgen/common/kernel_output.h"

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
  Result<KernelOutput*> output();

 private:
  Device& device_;
  std::mutex mutex_;
  Allocator::Block heap_block_;
  Allocator::Block output_block_;
  std::optional<device::Heap> heap_;
  std::optional<KernelOutput> output_;
};

}  // namespace gantry
