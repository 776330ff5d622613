#include "libomptarget/constructs/host_fallback.h"

#include "libomptarget/abi/source_names.h"
#include "libomptarget/devices/registry.h"
#include "libomptarget/diagnostics/stop_program.h"
#include "runtime/process/host_objects.h"
#include "support/log.h"

namespace gantry {
namespace {

// The device's copy of something that the construct could use. Empty if there is none.
std::string find_data_on_device(const ConstructCall& call, TargetDevice& target) {
  MapItems items;
  if (!items.read(call.maps).ok()) {
    return {};
  }
  for (const MapItem& item : items.items) {
    const bool may_be_pointer = item.bytes == 0 || item.role == MapItem::Role::kLiteral;
    if (may_be_pointer && memory_of(&target).is_on_device(item.base)) {
      return fmt::format("the memory at {:#x}", item.base);
    }
  }
  std::string found;
  const DataEnvironment::Access access = target.data.lock();
  items.any_range([&](AddressRange range) {
    const Mapping* mapping = range.bytes() == 1 ? access.table().find_for_pointer(range.begin)
                                                : access.table().find_overlap(range);
    found = mapping != nullptr ? describe_mapping(*mapping) : "";
    return mapping != nullptr;
  });
  return found;
}

// A region uses these without naming them.
std::string find_variable_on_device(TargetDevice& target) {
  for (const std::shared_ptr<const Program>& program : target.images.programs()) {
    for (const Program::Variable& variable : program->variables) {
      // Under unified shared memory, each is only a pointer to the host's own.
      if (!program->requires_unified_memory() &&
          !find_host_object(variable.host.begin).address_is_constant) {
        return "the declare target variable " +
               describe_variable(variable.name.c_str(), variable.host);
      }
    }
  }
  return {};
}

}  // namespace

void fall_back_to_host(const ConstructCall& call, const void* kernel_key, TargetDevice* target) {
  static constinit std::atomic<bool> warned = false;
  static constinit std::atomic<const void*> last_allowed = &warned;
  Registry& registry = Registry::get();
  if (target != nullptr) {
    std::string data = find_data_on_device(call, *target);
    if (data.empty() && call.kind == ConstructKind::kRegion) {
      data = find_variable_on_device(*target);
    }
    if (!data.empty()) {
      stop_program(call.where,
                   fmt::format("this construct has no image for {}, and cannot run on the host "
                               "instead, because that device holds {}: {}",
                               target->device.handle().describe(), data,
                               registry.explain_mismatch(kernel_key).explanation));
    }
  }
  if (last_allowed.load(std::memory_order_relaxed) == kernel_key) {
    return;
  }
  const Registry::Mismatch mismatch = registry.explain_mismatch(kernel_key);
  if (target != nullptr && mismatch.another_device_fits) {
    stop_program(call.where,
                 fmt::format("{} cannot run this construct, though another device can: {}",
                             target->device.handle().describe(), mismatch.explanation));
  }
  if (registry.policy() == abi::kOffloadMandatory) {
    stop_program(call.where,
                 fmt::format("no device can run this construct, and OMP_TARGET_OFFLOAD is "
                             "mandatory: {}",
                             mismatch.explanation));
  }
  // Never silently: a program that meant to offload would just seem slow.
  if (!warned.exchange(true)) {
    log(GANTRY_LOG_WARN, "no device can run a construct, so it runs on the host: {}",
        mismatch.explanation);
  }
  last_allowed = kernel_key;
}

}  // namespace gantry
