// Modules that the driver has built, and their kernels. Any thread may call anything here.
#pragma once

#include <map>
#include <string>

#include "plugins-nextgen/level_zero/device.h"
#include "support/images/spirv/outline.h"

struct gantry_kernel {
  const gantry_module* module;
  const std::string name;
  ze_kernel_handle_t handle;
  uint32_t parameter_count;
  std::optional<bool> takes_shared_memory;  // as its last parameter; a native binary does not say
  gantry_kernel_attributes attributes;

  // Arguments and group size are state of the handle, which an append reads. So this is held from
  // the first setter to the append.
  std::mutex mutex;
  std::array<uint32_t, 3> group_size{};  // as last set
};

struct gantry_module {
  gantry_device* device;
  ze_module_handle_t handle;
  bool was_compiled;  // from SPIR-V, by this load
  bool calls_printf;
  std::optional<gantry::spirv::Outline> outline;  // a native binary has none

  std::mutex mutex;  // guards `kernels`
  std::map<std::string, std::unique_ptr<gantry_kernel>> kernels;
};

namespace gantry::level_zero {

// The table's slots of the same names.
uint32_t image_match(uint32_t index, const void* image, size_t bytes);
Status module_load(gantry_device* device, const void* image, size_t bytes, gantry_module** module);
Status module_unload(gantry_module* module);
Status module_global(gantry_module* module, const char* name, void** address, size_t* bytes);
Status kernel_get(gantry_module* module, const char* name, gantry_kernel** kernel,
                  gantry_kernel_attributes* attributes);
Status module_binary(gantry_module* module, void* binary, size_t* bytes);
Status module_load_binary(gantry_device* device, const void* image, size_t image_bytes,
                          const void* binary, size_t binary_bytes, gantry_module** module);

}  // namespace gantry::level_zero
