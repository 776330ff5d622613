#include "simulators/level_zero/api/modules.h"

#include "simulators/level_zero/api/limits.h"
#include "support/text.h"

namespace gantry::sim::ze {
namespace {

struct BuildLog : Object {
  static constexpr std::string_view kKind = "build log";

  std::string text;
};

Target target_of(Call& call, const Device& device) {
  return {*device.gpu->chip, *call->platform.generation};
}

Result<Binary> compile(Call& call, const Device& device, const ze_module_desc_t& desc) {
  if (call.is_made_to_fail()) {
    return Status(GANTRY_ERROR_INVALID_IMAGE, "error: the build was made to fail");
  }
  std::string_view input = as_text(as_bytes(desc.pInputModule, desc.inputSize));
  Target target = target_of(call, device);
  call.lock().unlock();
  Result<Binary> binary =
      desc.format == ZE_MODULE_FORMAT_NATIVE
          ? Binary::from_native(input, target)
          : Binary::build(input, desc.pBuildFlags != nullptr ? desc.pBuildFlags : "", target);
  call.lock() = call->engine.lock();
  return binary;
}

Status check_kernels(const abi::Module& module, const Chip& chip) {
  for (const abi::Kernel& kernel : module.kernels) {
    uint64_t work_group_bytes = 0;
    for (uint64_t slot : kernel.work_group_slots) {
      work_group_bytes += module.work_group_variables[slot].bytes;
    }
    uint64_t argument_bytes = 0;
    for (const abi::Parameter& parameter : kernel.parameters) {
      argument_bytes += parameter.bytes;
    }
    auto excess = [&](std::string_view what, uint64_t needed, uint64_t limit) {
      return needed <= limit ? Status()
                             : error(GANTRY_ERROR_INVALID_IMAGE,
                                     "error: kernel {} has {} bytes of {}, and the limit is {}",
                                     in_quotes(kernel.name), needed, what, limit);
    };
    GANTRY_TRY(excess("work-group memory", work_group_bytes, chip.work_group_bytes));
    GANTRY_TRY(excess("arguments", argument_bytes, kMaxArgumentBytes));
    if (std::ranges::count(kSubGroupSizes, sub_group_size(kernel)) == 0) {
      return error(GANTRY_ERROR_INVALID_IMAGE, "error: kernel {} requires sub-groups of {}",
                   in_quotes(kernel.name), sub_group_size(kernel));
    }
  }
  return {};
}

void free_globals(Call& call, Module& module) {
  for (const std::shared_ptr<Allocation>& global : module.globals) {
    call.check_unused(*global, "module's variables", kFreedInUse);
    call->space.free(*global);
  }
}

Status allocate_globals(Call& call, Module& module) {
  std::vector<std::byte*> storage;
  for (const abi::Variable& variable : module.description().globals) {
    std::shared_ptr<Allocation> global =
        call->space.allocate(MemoryKind::kDevice, context_of(module), module.device,
                             std::max<uint64_t>(variable.bytes, 1), variable.alignment);
    if (global == nullptr) {
      return error(GANTRY_ERROR_OUT_OF_MEMORY, "error: there is no room for the variable {}",
                   in_quotes(variable.name));
    }
    global->variable = variable.name[0] != '\0' ? variable.name : "<unnamed>";
    storage.push_back(global->storage);
    module.global_addresses.push_back(global->address);
    module.globals.push_back(std::move(global));
  }
  module.description().initialise(storage.data(), module.global_addresses.data());
  return {};
}

Status load(Call& call, Module& module, const ze_module_desc_t& desc) {
  GANTRY_ASSIGN(module.binary, compile(call, *module.device, desc));
  const std::string& object = module.binary.object;
  GANTRY_ASSIGN(module.program, Program::load(as_bytes(object.data(), object.size())));
  GANTRY_TRY(check_kernels(module.description(), *module.device->gpu->chip));
  return allocate_globals(call, module);
}

ze_result_t zeModuleCreate(Call& call, ze_context_handle_t handle, ze_device_handle_t device,
                           const ze_module_desc_t* desc, ze_module_handle_t* out,
                           ze_module_build_log_handle_t* out_log) {
  call.expect(desc, ZE_STRUCTURE_TYPE_MODULE_DESC);
  if (desc->pNext != nullptr ||
      (desc->pConstants != nullptr && desc->pConstants->numConstants != 0)) {
    return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
  }
  auto& context = call.get<Context>(handle);
  auto& module = call->create<Module>(&context);
  module.device = &call.device_in(context, device);
  Status status = load(call, module, *desc);
  if (out_log != nullptr) {
    auto& log = call->create<BuildLog>();
    log.text = status.message();
    hand_out(log, out_log);
  }
  if (status.ok()) {
    return hand_out(module, out);
  }
  free_globals(call, module);
  call->remove(module);
  if (status.is(GANTRY_ERROR_OUT_OF_MEMORY)) {
    return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  }
  return desc->format == ZE_MODULE_FORMAT_NATIVE ? ZE_RESULT_ERROR_INVALID_NATIVE_BINARY
                                                 : ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
}

ze_result_t zeModuleDestroy(Call& call, ze_module_handle_t handle) {
  auto& module = call.get<Module>(handle);
  ze_result_t result = call.destroy(module);
  free_globals(call, module);
  return result;
}

ze_result_t zeModuleGetNativeBinary(Call& call, ze_module_handle_t handle, size_t* size,
                                    uint8_t* buffer) {
  const auto& module = call.get<Module>(handle);
  return give_bytes(module.binary.to_native(target_of(call, *module.device)), size, buffer);
}

ze_result_t zeModuleGetGlobalPointer(Call& call, ze_module_handle_t handle, const char* name,
                                     size_t* bytes, void** address) {
  const auto& module = call.get<Module>(handle);
  const abi::Table<abi::Variable>& globals = module.description().globals;
  std::string_view wanted = name;
  const abi::Variable* found = std::ranges::find_if(globals, [&](const abi::Variable& variable) {
    return wanted == variable.host_access_name ||
           (variable.is_exported != 0 && wanted == variable.name);
  });
  if (found == globals.end() || wanted.empty()) {
    return module.binary.exports_variables ? ZE_RESULT_ERROR_INVALID_GLOBAL_NAME
                                           : ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
  }
  if (bytes != nullptr) {
    *bytes = found->bytes;
  }
  if (address != nullptr) {
    *address = as_pointer(module.global_addresses[found - globals.begin()]);
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleGetKernelNames(Call& call, ze_module_handle_t module, uint32_t* count,
                                   const char** names) {
  const abi::Table<abi::Kernel>& kernels = call.get<Module>(module).description().kernels;
  return enumerate(kernels.size, count, names,
                   [&](const char*& name, uint32_t index) { name = kernels[index].name; });
}

ze_result_t zeModuleGetProperties(Call& call, ze_module_handle_t module,
                                  ze_module_properties_t* out) {
  call.get<Module>(module);
  call.blank(out, ZE_STRUCTURE_TYPE_MODULE_PROPERTIES);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleBuildLogGetString(Call& call, ze_module_build_log_handle_t log, size_t* size,
                                      char* buffer) {
  return give_text(call.get<BuildLog>(log).text, size, buffer);
}

ze_result_t zeModuleBuildLogDestroy(Call& call, ze_module_build_log_handle_t log) {
  return call.destroy(call.get<BuildLog>(log));
}

}  // namespace

void add_module_entries(ze_dditable_t& tables) {
  tables.Module.pfnCreate = GANTRY_ZE_ENTRY_FAILING(zeModuleCreate, kFailsByItself);
  tables.Module.pfnDestroy = GANTRY_ZE_ENTRY(zeModuleDestroy);
  tables.Module.pfnGetNativeBinary = GANTRY_ZE_ENTRY(zeModuleGetNativeBinary);
  tables.Module.pfnGetGlobalPointer = GANTRY_ZE_ENTRY(zeModuleGetGlobalPointer);
  tables.Module.pfnGetKernelNames = GANTRY_ZE_ENTRY(zeModuleGetKernelNames);
  tables.Module.pfnGetProperties = GANTRY_ZE_ENTRY(zeModuleGetProperties);
  tables.ModuleBuildLog.pfnGetString = GANTRY_ZE_ENTRY(zeModuleBuildLogGetString);
  tables.ModuleBuildLog.pfnDestroy = GANTRY_ZE_ENTRY(zeModuleBuildLogDestroy);
}

}  // namespace gantry::sim::ze
