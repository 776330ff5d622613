// A code object, loaded on one device. Any thread may call anything here.
#pragma once

#include <map>

#include "plugins-nextgen/amdgpu/device.h"
#include "support/images/amdgpu/code_object.h"

struct gantry_kernel {
  gantry::amdgpu::KernelMetadata metadata;
  const gantry::amdgpu::Gpu* gpu;
  // These are set when the kernel is first asked for.
  uint64_t descriptor = 0;
  uint32_t private_bytes = 0;  // with the stack
  // Never freed: a fault may be reported while the module is being unloaded.
  const char* lasting_name = nullptr;
};

namespace gantry::amdgpu {

using Kernel = gantry_kernel;

class Module {
 public:
  explicit Module(Device& device) : device_(device) {}
  Module(const Module&) = delete;
  ~Module();

  Status load(Bytes image);
  // These two fail with GANTRY_ERROR_NOT_FOUND.
  Status find_global(const char* name, void** address, size_t* bytes) const;
  Result<Kernel*> find_kernel(std::string_view name);

  gantry_kernel_attributes attributes_of(const Kernel& kernel) const;

 private:
  Status load_executable();
  Result<hsa_executable_symbol_t> find_symbol(const char* name, hsa_symbol_kind_t kind) const;

  Device& device_;
  // HSA wants the image to outlive its reader, and the reader its executable.
  std::vector<std::byte> image_;
  hsa_code_object_reader_t reader_{};
  hsa_executable_t executable_{};

  std::mutex mutex_;
  std::map<std::string, Kernel, std::less<>> kernels_;
};

}  // namespace gantry::amdgpu

struct gantry_module : gantry::amdgpu::Module {
  using Module::Module;
};
