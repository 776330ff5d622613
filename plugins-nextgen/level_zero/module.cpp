#include "plugins-nextgen/level_zero/module.h"

#include <algorithm>

namespace gantry::level_zero {
namespace {

using spirv::Program;

std::string take_text(ze_module_build_log_handle_t build_log) {
  if (build_log == nullptr) {
    return "";
  }
  size_t bytes = 0;
  std::string text;
  if (ze.zeModuleBuildLogGetString(build_log, &bytes, nullptr) == ZE_RESULT_SUCCESS) {
    text.resize(bytes);
    ze.zeModuleBuildLogGetString(build_log, &bytes, text.data());
  }
  ze.zeModuleBuildLogDestroy(build_log);
  return text;
}

spirv::Support support_of(const Gpu& gpu) {
  const uint32_t version = gpu.modules.spirvVersionSupported;
  auto has = [&](ze_device_module_flag_t flag) { return (gpu.modules.flags & flag) != 0; };
  return {.version = {ZE_MAJOR_VERSION(version), ZE_MINOR_VERSION(version)},
          .half_precision = has(ZE_DEVICE_MODULE_FLAG_FP16),
          .double_precision = has(ZE_DEVICE_MODULE_FLAG_FP64),
          .atomics_of_64_bits = has(ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS)};
}

// `binary` is what the driver has made of the image before, or is empty.
Status build(gantry_device& device, Bytes image, Bytes binary, gantry_module** module) {
  GANTRY_ASSIGN(Program program, Program::read(image));
  std::optional<spirv::Outline> outline;
  if (!program.is_native) {
    GANTRY_ASSIGN(outline, spirv::Outline::read(program.code));
  }
  if (!binary.empty()) {
    program.is_native = true;
    program.code = binary;
  }
  const std::string flags = options().flags_for(program, support_of(device.gpu));
  // Inside a program, an image may lie at any address.
  const std::vector<std::byte> aligned(program.code.begin(), program.code.end());
  const ze_module_desc_t descriptor = {
      .stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
      .format = program.is_native ? ZE_MODULE_FORMAT_NATIVE : ZE_MODULE_FORMAT_IL_SPIRV,
      .inputSize = aligned.size(),
      .pInputModule = reinterpret_cast<const uint8_t*>(aligned.data()),
      .pBuildFlags = flags.c_str(),
  };
  ze_module_handle_t handle = nullptr;
  ze_module_build_log_handle_t log_handle = nullptr;
  const Status built =
      ZE_CALL(zeModuleCreate, device.context, device.gpu.handle, &descriptor, &handle, &log_handle);
  GANTRY_TRY(
      spirv::report_build(built, program, support_of(device.gpu), flags, take_text(log_handle)));
  *module = new gantry_module{&device, handle, !program.is_native, program.calls_printf,
                              std::move(outline)};
  return {};
}

Result<ze_kernel_properties_t> prepare_kernel(ze_kernel_handle_t kernel) {
  // Any pointer that a kernel finds in memory, such as one attached to a mapped structure, may lead
  // to memory of any kind. The driver makes resident only what it is told of.
  GANTRY_TRY(ZE_CALL(zeKernelSetIndirectAccess, kernel,
                     ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST | ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
                         ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED));
  ze_kernel_properties_t properties = {ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
  GANTRY_TRY(ZE_CALL(zeKernelGetProperties, kernel, &properties));
  return properties;
}

gantry_kernel_attributes attributes_of(const Gpu& gpu, const ze_kernel_properties_t& kernel) {
  uint32_t threads = gpu.max_group_size();
  // A kernel that was compiled for narrow sub-groups, or for many registers, fits fewer.
  if (const uint32_t fit = kernel.maxNumSubgroups * kernel.maxSubgroupSize; fit > 0) {
    threads = std::min(threads, fit);
  }
  return {
      .max_threads_per_block = threads,
      .warp_size = spirv::kWarpSize,
      .registers = GANTRY_UNKNOWN,
      .private_bytes = kernel.privateMemSize + kernel.spillMemSize,
      .static_shared_bytes = kernel.localMemSize,
      .knows_spills = true,
      .spill_bytes = kernel.spillMemSize,
  };
}

std::optional<bool> takes_shared_memory(const gantry_module& module, const char* name) {
  if (!module.outline || !module.outline->kernels.contains(name)) {
    return std::nullopt;
  }
  return module.outline->functions.at(module.outline->kernels.at(name)).takes_shared_memory();
}

Result<gantry_kernel*> find_kernel(gantry_module& module, const char* name) {
  std::scoped_lock lock(module.mutex);
  if (auto found = module.kernels.find(name); found != module.kernels.end()) {
    return found->second.get();
  }
  const ze_kernel_desc_t descriptor = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = name};
  ze_kernel_handle_t handle = nullptr;
  GANTRY_TRY(ZE_CALL(zeKernelCreate, module.handle, &descriptor, &handle).within(name));
  Result<ze_kernel_properties_t> properties = prepare_kernel(handle);
  if (!properties.ok()) {
    ze.zeKernelDestroy(handle);
    return properties.status().within(name);
  }
  auto* kernel = new gantry_kernel{&module,
                                   name,
                                   handle,
                                   properties->numKernelArgs,
                                   takes_shared_memory(module, name),
                                   attributes_of(module.device->gpu, *properties)};
  module.kernels[name].reset(kernel);
  return kernel;
}

}  // namespace

uint32_t image_match(uint32_t index, const void* image, size_t bytes) {
  const Result<Program> program = Program::read(as_bytes(image, bytes));
  if (!program.ok()) {
    return 0;
  }
  return program->is_native ? 1 : spirv::match_score(*program, support_of(gpu_at(index)));
}

Status module_load(gantry_device* device, const void* image, size_t bytes, gantry_module** module) {
  return build(*device, as_bytes(image, bytes), {}, module);
}

Status module_load_binary(gantry_device* device, const void* image, size_t image_bytes,
                          const void* binary, size_t binary_bytes, gantry_module** module) {
  return build(*device, as_bytes(image, image_bytes), as_bytes(binary, binary_bytes), module);
}

Status module_binary(gantry_module* module, void* binary, size_t* bytes) {
  if (!module->was_compiled) {
    return {GANTRY_ERROR_UNSUPPORTED, "the module was loaded from a native binary"};
  }
  return ZE_CALL(zeModuleGetNativeBinary, module->handle, bytes, static_cast<uint8_t*>(binary));
}

Status module_unload(gantry_module* module) {
  const std::unique_ptr<gantry_module> owned(module);
  for (const auto& [name, kernel] : module->kernels) {
    // A module must outlive its kernels.
    GANTRY_TRY(ZE_CALL(zeKernelDestroy, kernel->handle));
  }
  return ZE_CALL(zeModuleDestroy, module->handle);
}

Status module_global(gantry_module* module, const char* name, void** address, size_t* bytes) {
  const Status found =
      ZE_CALL(zeModuleGetGlobalPointer, module->handle, name, bytes, address).within(name);
  // Intel's older drivers report an unknown name as an invalid argument.
  return found.is(GANTRY_ERROR_INVALID_ARGUMENT) ? Status(GANTRY_ERROR_NOT_FOUND, found.message())
                                                 : found.clone();
}

Status kernel_get(gantry_module* module, const char* name, gantry_kernel** kernel,
                  gantry_kernel_attributes* attributes) {
  GANTRY_ASSIGN(*kernel, find_kernel(*module, name));
  *attributes = (*kernel)->attributes;
  return {};
}

}  // namespace gantry::level_zero
