// The host's half of the OpenMP runtime that is linked into a GPU image: what it is told at load,
// and the memory that it is lent. That runtime is Gantry's or LLVM's. This lives as long as its
// module.
#pragma once

#include "plugins-nextgen/common/devices/device.h"

namespace gantry {

struct DeviceVariable {
  void* address;
  size_t bytes;
};

// GANTRY_ERROR_NOT_FOUND if the module has none of that name.
Result<DeviceVariable> find_variable(DeviceHandle& device, gantry_module* module, const char* name);

class DeviceRuntime {
 public:
  DeviceRuntime(Device& device, gantry_module* module) : device_(device), module_(module) {}
  DeviceRuntime(const DeviceRuntime&) = delete;
  ~DeviceRuntime() { device_.memory(GANTRY_MEMORY_DEVICE).release(stock_heap_); }

  // Before any of the module's kernels runs. `device_count` is what omp_get_num_devices() gives.
  Status start(int device_count);

  // For a kernel that recurses, unless `bytes` is zero. All of an image's ask for the same.
  Status provide_stack(uint32_t bytes);

  bool is_gantrys() const { return is_gantrys_; }
  // Null unless the module's kernels must be launched through one.
  CopiedOutput* copied_output() const { return copied_output_; }

 private:
  // Empty if the module has no such variable.
  Result<std::optional<DeviceVariable>> find(const char* name);
  Status refuse_rpc();
  Status start_gantrys(const DeviceVariable& variable, int device_count);
  Status write_stock_environment(int device_count);
  Status lend_stock_heap();

  Device& device_;
  gantry_module* const module_;
  Allocator::Block stock_heap_;
  bool is_gantrys_ = false;
  CopiedOutput* copied_output_ = nullptr;
};

}  // namespace gantry
