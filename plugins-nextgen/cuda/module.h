// Cubin and PTX images, and their kernels. Any thread may call anything here.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "plugins-nextgen/cuda/context.h"
#include "support/images/spills.h"

struct gantry_kernel {
  gantry_module* module;
  CUfunction function;
  uint32_t private_bytes;

  struct Parameter {
    size_t offset;
    size_t bytes;
  };
  // Not for a target region, whose arguments the compiler chose, nor before CUDA 12.4.
  std::optional<std::vector<Parameter>> parameters;
};

struct gantry_module {
  gantry_device* device;
  CUmodule handle = nullptr;
  // Whether it calls printf or assert, whose text the driver keeps until a stream is synchronised.
  bool writes_output = false;
  gantry::SpillsByKernel spills;

  struct Phase {
    std::vector<std::string> structors;
    CUdeviceptr array = 0;
  };
  std::array<Phase, 2> phases;  // by gantry_module_phase

  std::mutex mutex;  // guards `kernels`
  std::map<std::string, gantry_kernel> kernels;
};

namespace gantry::cuda {

// The driver itself would read as many arguments and bytes as the kernel takes.
Status check_arguments(const gantry_launch& launch);

// The table's slots of the same names.
uint32_t image_match(uint32_t index, const void* image, size_t bytes);
Status module_load(gantry_device* device, const void* image, size_t bytes, gantry_module** module);
Status module_unload(gantry_module* module);
Status module_global(gantry_module* module, const char* name, void** address, size_t* bytes);
Status kernel_get(gantry_module* module, const char* name, gantry_kernel** kernel,
                  gantry_kernel_attributes* attributes);
Status module_phase_kernel(gantry_module* module, gantry_module_phase phase,
                           gantry_kernel** kernel);
Status kernel_occupancy(gantry_kernel* kernel, uint32_t threads, uint32_t dynamic_shared_bytes,
                        uint32_t* blocks);

}  // namespace gantry::cuda
