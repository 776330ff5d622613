// An open GPU, and what its queues share. Any thread may call anything here.
#pragma once

#include "plugins-nextgen/amdgpu/copy_engines.h"
#include "plugins-nextgen/amdgpu/hardware_queue_pool.h"
#include "plugins-nextgen/amdgpu/memory.h"

namespace gantry::amdgpu {

class Device {
 public:
  explicit Device(const Gpu& opened);
  Device(const Device&) = delete;
  ~Device();

  Status start();
  void set_stack_bytes(uint64_t bytes);
  // The private memory of one thread: a kernel's own, and a stack if it needs one.
  uint32_t private_bytes(uint32_t fixed_bytes, bool has_dynamic_stack) const;

  const Gpu& gpu;
  SignalPool signals;
  Health health{signals};
  HardwareQueuePool hardware_queues;
  DeviceMemory memory{gpu};
  CopyEngines engines;
  std::atomic<uint32_t> busy_queues = 0;  // those with work that has not been seen to finish

 private:
  uint32_t stack_bytes_;
};

}  // namespace gantry::amdgpu

struct gantry_device : gantry::amdgpu::Device {
  using Device::Device;
};
