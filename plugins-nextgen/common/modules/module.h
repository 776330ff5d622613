// An image loaded on a device, and its kernels.
//
// Any thread may call anything here. A module is destroyed only when none of its kernels is
// running.
#pragma once

#include <string>

#include "plugins-nextgen/common/launch/launch_shape.h"
#include "plugins-nextgen/common/modules/device_runtime.h"

namespace gantry {

// All that a launch needs, gathered once. Immutable, and valid as long as its module.
struct Kernel {
  std::string name;
  const char* lasting_name;  // outlives the module, for the report of a fault
  gantry_kernel* handle;
  KernelTraits traits;
};

// How many such blocks a compute unit holds at a time: zero if the kernel cannot be launched so,
// and GANTRY_UNKNOWN if the plugin cannot tell.
Result<uint32_t> kernel_occupancy(DeviceHandle& device, const Kernel& kernel, uint32_t threads,
                                  uint32_t dynamic_shared_bytes);

// One run of a kernel. What it refers to need only last until it has been submitted.
struct Launch {
  Status submit(Queue& queue, uint32_t work_flags) const;

  const Kernel& kernel;
  LaunchShape shape;
  std::span<void* const> values;  // the address of each argument
  std::span<const uint32_t> sizes;
};

// Every parameter of an OpenMP kernel takes 8 bytes. Kept from launch to launch for its capacity.
class KernelArguments {
 public:
  // `hidden` is whether the kernel takes the launch environment first, as a target region does.
  void reset(bool hidden) {
    hidden_ = hidden;
    values_.assign(hidden ? 1 : 0, 0);
    packed_ = {};
  }
  void add(uintptr_t value) { values_.push_back(value); }
  // For a CUDA-style kernel instead: a struct of all its parameters, which outlives the launch.
  void set_packed(Bytes packed) { packed_ = packed; }

  // For that stream, whose reduction buffer the kernel may use.
  Result<Launch> prepare(Stream& stream, const Kernel& kernel, const LaunchShape& shape);

 private:
  bool hidden_ = false;
  std::vector<uintptr_t> values_;
  Bytes packed_;
  std::vector<void*> addresses_;
  std::vector<uint32_t> sizes_;
};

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

  Device& device_;
  gantry_module* const handle_;
  DeviceRuntime runtime_;
  std::mutex mutex_;  // guards `kernels_`
  std::map<std::string, Kernel> kernels_;
};

}  // namespace gantry
