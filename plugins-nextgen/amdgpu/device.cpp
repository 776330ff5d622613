#include "plugins-nextgen/amdgpu/device.h"

#include <algorithm>

#include "support/bytes.h"
#include "support/log.h"

namespace gantry::amdgpu {
namespace {

constexpr uint32_t kDefaultStackBytes = 16 * kKiB;
// ROCr gives a wave at most 8191 KiB of scratch memory.
constexpr uint32_t kMostPrivateBytes = 8191 * kKiB / 64;
constexpr uint32_t kStackAlignment = 16;

struct OpenDevices {
  std::mutex mutex;
  std::vector<Device*> list;
};

OpenDevices& open_devices() {
  static auto* const instance = new OpenDevices;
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

// On a thread of ROCr's. Success means that the event has been dealt with.
hsa_status_t on_system_event(const hsa_amd_event_t* event, void* /*data*/) {
  int type = 0;  // later releases have more types than the enumeration does here
  std::memcpy(&type, &event->event_type, sizeof(type));
  if (type != HSA_AMD_GPU_MEMORY_FAULT_EVENT && type != kHardwareExceptionEvent) {
    return HSA_STATUS_ERROR;
  }
  hsa_status_t outcome = HSA_STATUS_ERROR;
  std::scoped_lock lock(open_devices().mutex);
  for (Device* device : open_devices().list) {
    // Both kinds of event start with the agent.
    if (device->gpu.agent.handle == event->memory_fault.agent.handle) {
      std::string culprit = blame(device->hardware_queues.running_kernels());
      device->health.lose(type == kHardwareExceptionEvent
                              ? "the driver reset the GPU after a hardware exception" + culprit
                              : describe_page_fault(event->memory_fault, culprit));
      outcome = HSA_STATUS_SUCCESS;
    }
  }
  return outcome;
}

}  // namespace

Device::Device(const Gpu& opened)
    : gpu(opened),
      hardware_queues(opened, platform().options, health),
      engines(opened, platform().options),
      stack_bytes_(kDefaultStackBytes) {
  std::scoped_lock lock(open_devices().mutex);
  open_devices().list.push_back(this);
}

Device::~Device() {
  std::scoped_lock lock(open_devices().mutex);
  std::erase(open_devices().list, this);
}

Status Device::start() {
  GANTRY_TRY(signals.reserve(platform().options.initial_signals));
  return hardware_queues.start();
}

void Device::set_stack_bytes(uint64_t bytes) {
  if (bytes > kMostPrivateBytes) {
    log(GANTRY_LOG_WARN, "amdgpu: a thread's stack cannot have {} bytes; it gets {}", bytes,
        kMostPrivateBytes);
  }
  stack_bytes_ = std::min<uint64_t>(bytes, kMostPrivateBytes);
}

uint32_t Device::private_bytes(uint32_t fixed_bytes, bool has_dynamic_stack) const {
  if (!has_dynamic_stack || fixed_bytes >= kMostPrivateBytes) {
    return fixed_bytes;
  }
  return std::min<uint64_t>(align_up(fixed_bytes + stack_bytes_, kStackAlignment),
                            kMostPrivateBytes);
}

Status watch_for_faults() {
  return ROCR_CALL(hsa_amd_register_system_event_handler, on_system_event, nullptr);
}

}  // namespace gantry::amdgpu
