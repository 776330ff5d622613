// The heap, the counters and the output buffers of Gantry's device runtime. All of a device's
// images share them, so that one may free what another allocated. They are made when the first such
// image is loaded.
//
// Any thread may call anything here.
#pragma once

#include <map>
#include <optional>

#include "device/interface/records.h"
#include "plugins-nextgen/common/launch/copied_output.h"
#include "plugins-nextgen/common/memory/allocator.h"

namespace gantry {

class Device;

// LIBOMPTARGET_HEAP_SIZE, or its default.
size_t heap_bytes();

class RuntimeMemory {
 public:
  struct OnDevice {
    device::Heap heap;
    device::Counters* counters;
  };

  explicit RuntimeMemory(Device& device) : device_(device) {}
  RuntimeMemory(const RuntimeMemory&) = delete;
  ~RuntimeMemory();

  Result<OnDevice> on_device();
  // For the images of that version of the interface. The device's output service reads it.
  Result<device::OutputBuffer*> output(uint32_t version);
  Result<CopiedOutput*> copied_output();

 private:
  // It is kept until the device closes.
  Result<void*> allocate(gantry_memory_kind kind, size_t bytes, std::string_view purpose);

  Device& device_;
  std::mutex mutex_;  // guards what follows
  std::vector<std::pair<gantry_memory_kind, Allocator::Block>> blocks_;
  char* heap_memory_ = nullptr;
  std::optional<OnDevice> on_device_;
  std::map<uint32_t, void*> outputs_;  // by version
  std::optional<CopiedOutput> copied_output_;
};

}  // namespace gantry
