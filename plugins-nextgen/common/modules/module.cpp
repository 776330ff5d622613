#include "plugins-nextgen/common/modules/module.h"

#include <algorithm>

#include "plugins-nextgen/common/modules/module_cache.h"
#include "plugins-nextgen/common/queues/abandon.h"
#include "support/log.h"
#include "support/names.h"
#include "support/system/fork.h"

namespace gantry {
namespace {

Result<uint32_t> resident_teams(DeviceHandle& device, const Kernel& kernel) {
  const uint32_t threads = default_threads(kernel.traits);
  GANTRY_ASSIGN(uint32_t per_unit, kernel_occupancy(device, kernel, threads, 0));
  if (per_unit == GANTRY_UNKNOWN) {
    per_unit = device.info().max_threads_per_unit / threads;
  }
  return std::max(per_unit, 1U) * device.info().compute_units;
}

}  // namespace

Result<uint32_t> kernel_occupancy(DeviceHandle& device, const Kernel& kernel, uint32_t threads,
                                  uint32_t dynamic_shared_bytes) {
  if (threads > kernel.traits.attributes.max_threads_per_block ||
      dynamic_shared_bytes > max_dynamic_shared_bytes(device.info(), kernel.traits)) {
    return 0U;
  }
  uint32_t blocks = GANTRY_UNKNOWN;
  if (device.table().kernel_occupancy != nullptr) {
    GANTRY_TRY(device.check(
        device.table().kernel_occupancy(kernel.handle, threads, dynamic_shared_bytes, &blocks)));
  }
  return blocks;
}

Result<std::unique_ptr<Module>> Module::load(Device& device, Bytes image, int device_count) {
  DeviceHandle& plugin = device.handle();
  gantry_module* handle = nullptr;
  GANTRY_TRY(plugin.check_or_retry([&] {
    const ForkDelay while_loading;
    return load_through_cache(plugin, image, &handle);
  }));
  log(GANTRY_LOG_TRACE, "device {}: load image of {} bytes", plugin.number(), image.size());
  std::unique_ptr<Module> module(new Module(device, handle));
  GANTRY_TRY(module->runtime_.start(device_count));
  return module;
}

Module::~Module() {
  DeviceHandle& plugin = device_.handle();
  if (plugin.is_lost()) {
    abandon(handle_);
    return;
  }
  log(GANTRY_LOG_TRACE, "device {}: unload image", plugin.number());
  const ForkDelay while_unloading;
  if (Status unloaded = plugin.check(plugin.table().module_unload(handle_)); !unloaded.ok()) {
    log(GANTRY_LOG_WARN, "{}: an image could not be unloaded: {}", plugin.describe(),
        unloaded.message());
  }
}

Result<DeviceVariable> Module::variable(const char* name) const {
  return find_variable(device_.handle(), handle_, name);
}

// A driver may call the loader when it first looks at a kernel, so the lock is not held for that.
Result<const Kernel*> Module::kernel(const std::string& name) {
  if (std::scoped_lock lock(mutex_); kernels_.contains(name)) {
    return &std::as_const(kernels_.at(name));
  }
  GANTRY_ASSIGN(Kernel kernel, examine(name));
  std::scoped_lock lock(mutex_);
  return &std::as_const(kernels_.try_emplace(name, std::move(kernel)).first->second);
}

// It is read back from the device, because PTX holds it only as text.
template <class Record>
Status Module::read_record(const std::string& name, Record& record) {
  Result<DeviceVariable> found = variable(name.c_str());
  if (!found.ok()) {
    return found.status().is(GANTRY_ERROR_NOT_FOUND) ? Status() : found.take_status();
  }
  return device_.download(&record, found->address, std::min(found->bytes, sizeof record));
}

Status Module::read_pointers(Kernel& kernel) {
  Result<DeviceVariable> list = variable((kernel.name + device::kPointersSuffix).c_str());
  if (!list.ok()) {
    return list.status().is(GANTRY_ERROR_NOT_FOUND) ? Status() : list.take_status();
  }
  kernel.pointers.resize(list->bytes / sizeof(device::KernelPointer));
  return device_.download(kernel.pointers.data(), list->address,
                          std::span(kernel.pointers).size_bytes());
}

Result<Kernel> Module::examine(const std::string& name) {
  DeviceHandle& plugin = device_.handle();
  Kernel kernel = {.name = name, .lasting_name = keep_for_good(name)};
  kernel.copied_output = runtime_.copied_output();
  kernel.traits.has_gantry_runtime = runtime_.is_gantrys();
  // A plugin may size a kernel's stack when it is first asked for the kernel.
  if (runtime_.is_gantrys()) {
    GANTRY_TRY(read_record(name + device::kNeedsSuffix, kernel.traits.needs));
    GANTRY_TRY(read_pointers(kernel));
    GANTRY_TRY(runtime_.provide_stack(kernel.traits.needs.stack_bytes));
    kernel.traits.heap_bytes = heap_bytes();
  }
  GANTRY_TRY(plugin.check_or_retry([&] {
    return plugin.table().kernel_get(handle_, name.c_str(), &kernel.handle,
                                     &kernel.traits.attributes);
  }));
  GANTRY_TRY(read_record(name + "_kernel_environment", kernel.traits.environment));
  GANTRY_ASSIGN(kernel.traits.resident_teams, resident_teams(plugin, kernel));
  return kernel;
}

Status Module::run_phase(gantry_module_phase phase) {
  DeviceHandle& plugin = device_.handle();
  const char* name = phase == GANTRY_MODULE_CONSTRUCT ? "constructors" : "destructors";
  Kernel kernel = {.name = name, .lasting_name = name, .copied_output = runtime_.copied_output()};
  GANTRY_TRY(plugin.health());
  GANTRY_TRY(plugin.check_or_retry(
      [&] { return plugin.table().module_phase_kernel(handle_, phase, &kernel.handle); }));
  if (kernel.handle == nullptr) {
    return {};
  }
  Status ran = device_.run(
      [&](Stream& stream) { return Launch{kernel}.submit(*stream.queue, GANTRY_WORK_HOST_WAITS); });
  return ran.within("the image's " + kernel.name);
}

}  // namespace gantry
