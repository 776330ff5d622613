// Kernel handles, and the state that a launch takes from one.
#include <numeric>

#include "simulators/level_zero/api/limits.h"
#include "simulators/level_zero/api/modules.h"
#include "support/text.h"

namespace gantry::sim::ze {
namespace {

constexpr uint64_t kWorkGroupAlignment = 16;

const Chip& chip_of(const Kernel& kernel) {
  return *kernel.module().device->gpu->chip;
}

void note_set(Kernel::Setting& setting) {
  std::thread::id self = std::this_thread::get_id();
  std::thread::id before = std::exchange(setting.awaits_append_by, self);
  if (before != std::thread::id()) {
    setting.taken_from.insert(before);
  }
  setting.taken_from.erase(self);
  setting.is_set = true;
}

void take_settings(Kernel& kernel, std::string_view name) {
  std::thread::id self = std::this_thread::get_id();
  for (Kernel::Setting& setting : kernel.settings) {
    auto what = [&] {
      return &setting == &kernel.settings.back()
                 ? std::string("the group size")
                 : fmt::format("argument {}", &setting - kernel.settings.data());
    };
    if (!setting.is_set) {
      broken(kKernelStateUnset, "{} of {} was never set", what(), name);
    }
    if (setting.taken_from.erase(self) != 0) {
      broken(kKernelStateRace, "another thread set {} of {} before the append", what(), name);
    }
    if (setting.awaits_append_by == self) {
      setting.awaits_append_by = {};
    }
  }
}

// Places the kernel's variables, and then its arguments, whose values it fills in.
void lay_out_work_group_memory(const Kernel& kernel, Dispatch& dispatch) {
  auto place = [&](uint64_t bytes) {
    Dispatch::Slot slot{dispatch.work_group_bytes, bytes};
    dispatch.work_group_bytes = align_up(slot.offset + bytes, kWorkGroupAlignment);
    return slot;
  };
  const abi::Table<abi::Variable>& variables = kernel.module().description().work_group_variables;
  dispatch.slots.resize(variables.size);
  for (uint64_t slot : kernel.description->work_group_slots) {
    dispatch.slots[slot] = place(variables[slot].bytes);
  }
  const abi::Table<abi::Parameter>& parameters = kernel.description->parameters;
  for (uint64_t index = 0; index < parameters.size; ++index) {
    if (parameters[index].kind == abi::ParameterKind::kWorkGroupPointer) {
      uint64_t address = abi::work_group_address(dispatch.slots.size());
      std::memcpy(&dispatch.arguments[parameters[index].offset], &address, sizeof address);
      dispatch.slots.push_back(place(kernel.settings[index].work_group_bytes));
    }
  }
}

void grant_arguments(Call& call, const Kernel& kernel, Rights& rights, Command& command) {
  for (const abi::Parameter& parameter : kernel.description->parameters) {
    if (parameter.kind != abi::ParameterKind::kGlobalPointer) {
      continue;
    }
    uint64_t address = read_at<uint64_t>(kernel.arguments, parameter.offset).value_or(0);
    if (Allocation* allocation = call->space.find(address)) {
      if (allocation->context != rights.context) {
        broken(kWrongContext, "an argument of {} is in {}, of another context", command.name,
               allocation->describe());
      }
      rights.arguments.push_back(allocation);
      command.uses.push_back(allocation->shared_from_this());
    }
  }
}

ze_result_t zeKernelCreate(Call& call, ze_module_handle_t handle, const ze_kernel_desc_t* desc,
                           ze_kernel_handle_t* out) {
  call.expect(desc, ZE_STRUCTURE_TYPE_KERNEL_DESC);
  auto& module = call.get<Module>(handle);
  const abi::Table<abi::Kernel>& kernels = module.description().kernels;
  const abi::Kernel* found =
      std::ranges::find(kernels, std::string_view(desc->pKernelName), &abi::Kernel::name);
  if (found == kernels.end()) {
    return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
  }
  auto& kernel = call->create<Kernel>(&module);
  kernel.description = found;
  kernel.arguments.resize(found->argument_bytes);
  kernel.settings.resize(found->parameters.size + 1);
  return hand_out(kernel, out);
}

ze_result_t zeKernelDestroy(Call& call, ze_kernel_handle_t kernel) {
  return call.destroy(call.claim<Kernel>(kernel));
}

ze_result_t zeKernelSetGroupSize(Call& call, ze_kernel_handle_t handle, uint32_t x, uint32_t y,
                                 uint32_t z) {
  auto& kernel = call.claim<Kernel>(handle);
  Extent size{x, y, z};
  uint32_t limit = chip_of(kernel).max_group_size;
  const auto& required = kernel.description->required_group_size;
  if (std::ranges::max(size) > limit || volume(size) > limit || volume(size) == 0 ||
      (required[0] != 0 && !std::ranges::equal(size, required))) {
    return ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
  }
  kernel.group_size = size;
  note_set(kernel.settings.back());
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSuggestGroupSize(Call& call, ze_kernel_handle_t handle, uint32_t global_x,
                                     uint32_t global_y, uint32_t global_z, uint32_t* x, uint32_t* y,
                                     uint32_t* z) {
  uint32_t limit = chip_of(call.get<Kernel>(handle)).max_group_size;
  if (std::min({global_x, global_y, global_z}) == 0) {
    return ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION;
  }
  *x = std::gcd(global_x, limit);
  *y = std::gcd(global_y, limit / *x);
  *z = std::gcd(global_z, limit / *x / *y);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSetArgumentValue(Call& call, ze_kernel_handle_t handle, uint32_t index,
                                     size_t bytes, const void* value) {
  auto& kernel = call.claim<Kernel>(handle);
  if (index >= kernel.description->parameters.size) {
    return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX;
  }
  const abi::Parameter& parameter = kernel.description->parameters[index];
  if (parameter.kind == abi::ParameterKind::kWorkGroupPointer) {
    if (value != nullptr || bytes > chip_of(kernel).work_group_bytes) {
      return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE;
    }
    kernel.settings[index].work_group_bytes = bytes;
  } else if (bytes != parameter.bytes) {
    return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE;
  } else if (value != nullptr) {
    std::memcpy(&kernel.arguments[parameter.offset], value, bytes);
  } else {
    std::memset(&kernel.arguments[parameter.offset], 0, bytes);
  }
  note_set(kernel.settings[index]);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSetIndirectAccess(Call& call, ze_kernel_handle_t kernel,
                                      ze_kernel_indirect_access_flags_t flags) {
  call.claim<Kernel>(kernel).indirect_access = flags;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelGetIndirectAccess(Call& call, ze_kernel_handle_t kernel,
                                      ze_kernel_indirect_access_flags_t* flags) {
  *flags = call.get<Kernel>(kernel).indirect_access;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelGetProperties(Call& call, ze_kernel_handle_t handle,
                                  ze_kernel_properties_t* out) {
  const auto& kernel = call.get<Kernel>(handle);
  const abi::Kernel& description = *kernel.description;
  call.blank(out, ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES);
  out->numKernelArgs = description.parameters.size;
  out->requiredGroupSizeX = description.required_group_size[0];
  out->requiredGroupSizeY = description.required_group_size[1];
  out->requiredGroupSizeZ = description.required_group_size[2];
  out->requiredSubgroupSize = description.required_sub_group_size;
  out->maxSubgroupSize = sub_group_size(description);
  out->maxNumSubgroups = chip_of(kernel).max_group_size / out->maxSubgroupSize;
  out->privateMemSize = description.private_bytes;
  for (uint64_t slot : description.work_group_slots) {
    out->localMemSize += kernel.module().description().work_group_variables[slot].bytes;
  }
  if (auto* preferred = find_extension<ze_kernel_preferred_group_size_properties_t>(
          out->pNext, ZE_STRUCTURE_TYPE_KERNEL_PREFERRED_GROUP_SIZE_PROPERTIES)) {
    preferred->preferredMultiple = out->maxSubgroupSize;
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelGetName(Call& call, ze_kernel_handle_t kernel, size_t* size, char* name) {
  return give_text(call.get<Kernel>(kernel).description->name, size, name);
}

}  // namespace

ze_result_t prepare_launch(Call& call, Kernel& kernel, const Device& device, const Extent& groups,
                           Command& command) {
  const Module& module = kernel.module();
  command.name = fmt::format("kernel {}", in_quotes(kernel.description->name));
  command.uses.push_back(kernel.shared_from_this());
  if (!module.device->contains(device)) {
    broken(kWrongDevice, "{} was built for another device than its list's", command.name);
  }
  take_settings(kernel, command.name);

  Dispatch& dispatch = command.dispatch.emplace();
  dispatch.kernel = kernel.description;
  dispatch.globals = module.global_addresses;
  dispatch.code = module.program.code();
  dispatch.arguments = kernel.arguments;
  dispatch.groups = groups;
  dispatch.group_size = kernel.group_size;
  lay_out_work_group_memory(kernel, dispatch);

  Rights& rights = dispatch.rights;
  rights.context = &context_of(kernel);
  rights.device = &device;
  rights.large_buffers = module.binary.large_buffers;
  rights.indirect = {(kernel.indirect_access & ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST) != 0,
                     (kernel.indirect_access & ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE) != 0,
                     (kernel.indirect_access & ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED) != 0};
  grant_arguments(call, kernel, rights, command);

  uint64_t work_group_bytes = 0;
  for (const Dispatch::Slot& slot : dispatch.slots) {
    work_group_bytes += slot.bytes;
  }
  return work_group_bytes <= chip_of(kernel).work_group_bytes
             ? ZE_RESULT_SUCCESS
             : ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
}

void add_kernel_entries(ze_dditable_t& tables) {
  tables.Kernel.pfnCreate = GANTRY_ZE_ENTRY(zeKernelCreate);
  tables.Kernel.pfnDestroy = GANTRY_ZE_ENTRY(zeKernelDestroy);
  tables.Kernel.pfnSetGroupSize = GANTRY_ZE_ENTRY(zeKernelSetGroupSize);
  tables.Kernel.pfnSuggestGroupSize = GANTRY_ZE_ENTRY(zeKernelSuggestGroupSize);
  tables.Kernel.pfnSetArgumentValue = GANTRY_ZE_ENTRY(zeKernelSetArgumentValue);
  tables.Kernel.pfnSetIndirectAccess = GANTRY_ZE_ENTRY(zeKernelSetIndirectAccess);
  tables.Kernel.pfnGetIndirectAccess = GANTRY_ZE_ENTRY(zeKernelGetIndirectAccess);
  tables.Kernel.pfnGetProperties = GANTRY_ZE_ENTRY(zeKernelGetProperties);
  tables.Kernel.pfnGetName = GANTRY_ZE_ENTRY(zeKernelGetName);
}

}  // namespace gantry::sim::ze
