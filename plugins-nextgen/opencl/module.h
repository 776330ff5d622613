// Modules that the driver has built. Any thread may call anything here.
#pragma once

#include "plugins-nextgen/opencl/kernel.h"
#include "plugins-nextgen/opencl/rewriting.h"

struct gantry_module {
  gantry_device& device;
  const gantry::spirv::Outline outline;
  const gantry::opencl::Changes changes;
  gantry::opencl::Owned<cl_program> program;
  bool was_compiled = false;        // from SPIR-V, by this load
  std::vector<uint64_t> addresses;  // of the outline's variables, if kListVariables tells them

  std::mutex mutex;  // guards `kernels`
  std::map<std::string, std::unique_ptr<gantry_kernel>> kernels;
};

namespace gantry::opencl {

// The table's slots of the same names.
uint32_t image_match(uint32_t index, const void* image, size_t bytes);
Status module_load(gantry_device* device, const void* image, size_t bytes, gantry_module** module);
Status module_global(gantry_module* module, const char* name, void** address, size_t* bytes);
Status kernel_get(gantry_module* module, const char* name, gantry_kernel** kernel,
                  gantry_kernel_attributes* attributes);
Status module_binary(gantry_module* module, void* binary, size_t* bytes);
Status module_load_binary(gantry_device* device, const void* image, size_t image_bytes,
                          const void* binary, size_t binary_bytes, gantry_module** module);

}  // namespace gantry::opencl
