// An image loaded on a device, and its kernels.
//
// Any thread may call anything here. A module is destroyed only when none of its kernels is
// running.
#pragma once

#include <string>

#include "plugins-nextgen/common/launch/launch.h"
#include "plugins-nextgen/common/modules/device_runtime.h"

namespace gantry {

// How many such blocks a compute unit holds at a time: zero if the kernel cannot be launched so,
// and GANTRY_UNKNOWN if the plugin cannot tell.
Result<uint32_t> kernel_occupancy(DeviceHandle& device, const Kernel& kernel, uint32_t threads,
                                  uint32_t dynamic_shared_bytes);

class Module {
 public:
  // The caller sets any variables that the image's constructors need, and then runs those.
  static Result<std::unique_ptr<Module>> load(Device& device, Bytes image, int device_count);
  ~Module();

  Result<DeviceVariable> variable(const char* name) const;
  Result<const Kernel*> kernel(const std::string& name);
  // Runs the image's constructors or destructors, and waits for them.
  Status run_phase(gantry_module_phase phase);

 private:
  Module(Device& device, gantry_module* handle)
      : device_(device), handle_(handle), runtime_(device, handle) {}
  Result<Kernel> examine(const std::string& name);
  // Leaves it as it is if the image has none.
  template <class Record>
  Status read_record(const std::string& name, Record& record);
  Status read_pointers(Kernel& kernel);

  Device& device_;
  gantry_module* const handle_;
  DeviceRuntime runtime_;
  std::mutex mutex_;  // guards `kernels_`
  std::map<std::string, Kernel> kernels_;
};

}  // namespace gantry
