#include "plugins-nextgen/amdgpu/faults.h"

#include <algorithm>

#include "plugins-nextgen/amdgpu/device.h"
#include "support/log.h"
#include "support/system/loaded_object.h"

namespace gantry::amdgpu {
namespace {

constexpr const char* kAfterPageFault =
    "another AMD GPU has had a memory fault, and ROCr would not report a second";

struct Watched {
  std::mutex mutex;
  std::vector<Device*> devices;
  std::atomic<bool> has_had_page_fault = false;
};

Watched& watched() {
  static auto* const instance = new Watched;
  return *instance;
}

std::string describe_page_fault(const hsa_amd_gpu_memory_fault_info_t& fault,
                                std::string_view culprit) {
  constexpr std::pair<uint32_t, std::string_view> kReasons[] = {
      {HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT, "is not mapped on the GPU"},
      {HSA_AMD_MEMORY_FAULT_READ_ONLY, "is read-only"},
      {HSA_AMD_MEMORY_FAULT_NX, "holds no code"},
      {HSA_AMD_MEMORY_FAULT_HOST_ONLY, "is for the host alone"},
      {HSA_AMD_MEMORY_FAULT_DRAMECC | HSA_AMD_MEMORY_FAULT_SRAMECC, "has an ECC error"},
  };
  const auto* reason = std::ranges::find_if(
      kReasons, [&](const auto& each) { return (fault.fault_reason_mask & each.first) != 0; });
  return fmt::format(
      "a memory fault{}: address {:#x} {} (reason {:#x})", culprit, fault.virtual_address,
      reason != std::end(kReasons) ? reason->second : "could not be used", fault.fault_reason_mask);
}

// As HIP does. This plugin imports nothing from ROCr, since it opens the library itself.
bool others_make_queues() {
  return LoadedObject::any([](const LoadedObject& object) {
    bool imports = false;
    object.for_each_import(
        [&](std::string_view name, uintptr_t /*slot*/) { imports |= name == "hsa_queue_create"; });
    return imports && !object.contains(reinterpret_cast<uintptr_t>(rocr.hsa_queue_create));
  });
}

// On a thread of ROCr's. Success means that the program can go on; otherwise ROCr aborts.
hsa_status_t on_system_event(const hsa_amd_event_t* event, void* /*data*/) {
  int type = 0;  // later releases have more types than the enumeration does here
  std::memcpy(&type, &event->event_type, sizeof(type));
  const bool is_page_fault = type == HSA_AMD_GPU_MEMORY_FAULT_EVENT;
  if (!is_page_fault && type != kHardwareExceptionEvent) {
    return HSA_STATUS_ERROR;
  }
  // The driver has stopped every queue of that GPU, whoever's the fault was. Only Gantry's waits
  // would end, so the program goes on only if there can be no others.
  const bool is_only_user = !others_make_queues();
  bool was_busy = false;
  std::scoped_lock lock(watched().mutex);
  watched().has_had_page_fault = watched().has_had_page_fault || is_page_fault;
  for (Device* device : watched().devices) {
    // Both kinds of event start with the agent.
    if (device->gpu.agent.handle != event->memory_fault.agent.handle) {
      continue;
    }
    was_busy = device->busy_queues > 0;
    const std::string culprit =
        was_busy ? blame(device->hardware_queues.running_kernels()) : " in another library's work";
    std::string cause = is_page_fault
                            ? describe_page_fault(event->memory_fault, culprit)
                            : "the driver reset the GPU after a hardware exception" + culprit;
    log(was_busy && is_only_user ? GANTRY_LOG_WARN : GANTRY_LOG_ERROR, "amdgpu: {}", cause);
    device->health.lose(std::move(cause));
  }
  for (Device* device : is_page_fault ? std::span(watched().devices) : std::span<Device*>()) {
    device->health.lose(kAfterPageFault);
  }
  return was_busy && is_only_user ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR;
}

}  // namespace

Status watch_for_faults() {
  return ROCR_CALL(hsa_amd_register_system_event_handler, on_system_event, nullptr);
}

void watch(Device& device) {
  std::scoped_lock lock(watched().mutex);
  watched().devices.push_back(&device);
  if (has_had_page_fault()) {
    device.health.lose(kAfterPageFault);
  }
}

void stop_watching(Device& device) {
  std::scoped_lock lock(watched().mutex);
  std::erase(watched().devices, &device);
}

bool has_had_page_fault() {
  return watched().has_had_page_fault;
}

}  // namespace gantry::amdgpu
